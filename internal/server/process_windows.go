package server

const usualInstallCommand = "wsl sudo apt-get install redis-server"

// startJanitor does nothing here: a killed process leaves its folder behind.
func startJanitor(string) (dismiss func()) { return func() {} }
