//go:build unix && !linux

package server

const usualInstallCommand = "brew install redis"
