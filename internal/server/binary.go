package server

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
)

// installCommands are tried in order, by their package manager.
var installCommands = []struct{ manager, command string }{
	{"brew", "brew install redis"},
	{"apt-get", "sudo apt-get install redis-server"},
	{"dnf", "sudo dnf install valkey"},
	{"pacman", "sudo pacman -S valkey"},
	{"apk", "sudo apk add redis"},
	{"zypper", "sudo zypper install redis"},
}

// ErrNoProgram says that there is nothing to start a private server with.
var ErrNoProgram = errors.New("no redis-server or valkey-server on PATH")

// FindBinary returns the absolute path of the named server program or, with no
// name, of redis-server or valkey-server on PATH.
func FindBinary(name string) (string, error) {
	if name != "" {
		path, err := exec.LookPath(name)
		if err != nil {
			return "", fmt.Errorf("cannot run the server program %q: %w", name, errors.Unwrap(err))
		}
		return filepath.Abs(path)
	}
	for _, name := range []string{"redis-server", "valkey-server"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%w: install one with `%s`, or give Server.Binary or Server.Address", ErrNoProgram, installCommand())
}

func installCommand() string {
	for _, install := range installCommands {
		if _, err := exec.LookPath(install.manager); err == nil {
			return install.command
		}
	}
	return usualInstallCommand
}
