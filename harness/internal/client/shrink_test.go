package client_test

import (
	"strings"
	"testing"

	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/server/redistest"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/workloads"
)

func TestAConditionalSetIsKeptFromCrashingAServer(t *testing.T) {
	private, err := server.Start(t.Context(), server.Options{Binary: redistest.Binary(t)})
	if err != nil {
		t.Fatal(err)
	}
	defer private.Close()
	own, err := server.Connect(t.Context(), private.Address)
	if err != nil {
		t.Fatal(err)
	}
	defer own.Close()
	const conditional = "SET key new IFEQ old"
	for _, test := range []struct {
		target           *server.Server
		version, command string
		builtIn          bool
		want             string
	}{
		{target: own, version: "8.8.0", command: conditional, builtIn: true, want: "skipped"},
		{target: own, version: "8.6.2", command: conditional, want: "refused"},
		{target: own, version: "8.8.0", command: "SET key new NX", want: "run"},
		{target: own, version: "7.0.15", command: conditional, want: "run"},
		{target: private, version: "8.8.0", command: conditional, want: "padded"},
	} {
		test.target.Name, test.target.Version = "redis", test.version
		strategy := strategies.Baseline()
		strategy.BuiltIn, strategy.Commands = test.builtIn, map[string]string{"add": test.command}
		if got := install(t, test.target, strategy); got != test.want {
			t.Errorf("%s on %s: %s, want %s", test.command, test.version, got, test.want)
		}
	}
}

func install(t *testing.T, target *server.Server, strategy strategies.Strategy) string {
	t.Helper()
	site, err := client.NewSite(target, server.DefaultPrefix, client.SiteOptions{})
	if err != nil {
		t.Fatal(err)
	}
	w, _ := workloads.Find(strategy.Workload)
	entered, err := client.Enter(w, strategy)
	if err != nil {
		t.Fatal(err)
	}
	installed, err := entered.Install(site)
	keys, _ := target.KeyCount()
	switch {
	case err != nil && strings.Contains(err.Error(), "can crash"):
		return "refused"
	case err != nil:
		return err.Error()
	case installed.Skipped != "":
		return "skipped"
	case keys > 1000 && installed.Danger != "":
		return "padded"
	}
	return "run"
}
