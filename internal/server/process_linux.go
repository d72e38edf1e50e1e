package server

const usualInstallCommand = "sudo apt-get install redis-server"
