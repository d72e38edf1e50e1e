// Package folder gives a run a folder of its own, and writes whole files into it.
package folder

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// claimName marks a folder as taken while its run goes on.
const claimName = ".running"

// Create returns a folder that belongs to this run alone: out, which must
// be new or empty, or else a new one under runs/. Call Release when the run ends.
func Create(out string) (string, error) {
	if out == "" {
		return createDated("runs")
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return "", fmt.Errorf("cannot create the run's folder: %w", err)
	}
	taken := fmt.Errorf("%s is not empty, and an earlier run is never overwritten: give --out a new folder", out)
	// Claiming before looking leaves no moment at which two runs both find it empty.
	claim, err := os.OpenFile(filepath.Join(out, claimName), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return "", taken
	} else if err != nil {
		return "", fmt.Errorf("cannot write to the run's folder: %w", err)
	}
	entries, err := os.ReadDir(out)
	if err == nil && len(entries) > 1 {
		err = taken
	}
	if err = errors.Join(err, claim.Close()); err != nil {
		_ = os.Remove(claim.Name())
		return "", err
	}
	return out, nil
}

// Release ends the claim. Whatever was saved in the folder keeps other runs out from then on.
func Release(dir string) {
	// Only a folder that the user named has a claim, and it is theirs to keep.
	if os.Remove(filepath.Join(dir, claimName)) != nil {
		_ = os.Remove(dir) // refuses a folder that holds anything
	}
}

func createDated(parent string) (string, error) {
	stamp := filepath.Join(parent, time.Now().Format("20060102-150405"))
	dir := stamp
	err := os.MkdirAll(parent, 0o755)
	for n := 2; err == nil; n++ {
		if err = os.Mkdir(dir, 0o755); err == nil {
			return dir, nil
		} else if errors.Is(err, fs.ErrExist) {
			dir, err = fmt.Sprintf("%s-%d", stamp, n), nil
		}
	}
	return "", fmt.Errorf("cannot create the run's folder: %w", err)
}

// WriteFile replaces the file at path with what write produces, wholly or not at all.
func WriteFile(path string, write func(io.Writer) error) error {
	partial, err := os.Create(path + ".partial")
	if err != nil {
		return fmt.Errorf("cannot save %s: %w", path, err)
	}
	if err = write(partial); err == nil {
		err = partial.Sync()
	}
	if closeErr := partial.Close(); err == nil {
		err = closeErr
	}
	if err == nil {
		err = os.Rename(partial.Name(), path)
	}
	if err != nil {
		_ = os.Remove(partial.Name())
		return fmt.Errorf("cannot save %s: %w", path, err)
	}
	return nil
}
