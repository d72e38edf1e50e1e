package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/atombench/atombench/checker"
)

// FileName is the name of the result document in a run's folder.
const FileName = "result.json"

// claimName marks a folder as taken until its first result is saved.
const claimName = ".running"

// CreateFolder returns a folder that belongs to this run alone: out, which must
// be new or empty, or else a new one under runs/. A run that ends with nothing
// to save hands it back with ReleaseFolder.
func CreateFolder(out string) (string, error) {
	if out == "" {
		return createDatedFolder("runs")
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

// ReleaseFolder undoes CreateFolder, unless something has been saved in the folder.
func ReleaseFolder(dir string) {
	// Only a folder that the user named has a claim, and it is theirs to keep.
	if os.Remove(filepath.Join(dir, claimName)) != nil {
		_ = os.Remove(dir) // refuses a folder that holds anything
	}
}

func createDatedFolder(parent string) (string, error) {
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

// Save writes result.json into dir, atomically. A run may save as often as it likes.
func (r *Run) Save(dir string) error {
	if err := WriteFile(filepath.Join(dir, FileName), r.WriteJSON); err != nil {
		return err
	}
	_ = os.Remove(filepath.Join(dir, claimName)) // the result now keeps other runs out
	return nil
}

// WriteJSON writes the result document. For scripts it adds the run's
// conclusions, which Load ignores, since they follow from the rest.
func (r *Run) WriteJSON(w io.Writer) error {
	run := *r
	run.Format = Format
	run.Command, run.Workloads, run.Strategies = orEmpty(r.Command), orEmpty(r.Workloads), orEmpty(r.Strategies)
	run.Cells, run.Explorations = orEmpty(r.Cells), orEmpty(r.Explorations)
	document := struct {
		Run
		Verdict         checker.Verdict  `json:"verdict"`
		Recommendations []Recommendation `json:"recommendations"`
	}{run, r.Standing().Verdict, []Recommendation{}}
	for _, analysis := range r.Analyze() {
		document.Recommendations = append(document.Recommendations, analysis.Recommendation)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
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
