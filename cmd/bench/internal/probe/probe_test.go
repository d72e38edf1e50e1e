package probe

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"
	"go.uber.org/goleak"

	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/server/redistest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const prefix = "team:"

// known is what Redis 6.2 and later, and Valkey, are known to do.
func known(srv *server.Server) map[string][]string {
	clock, random := "frozen", "same-every-start"
	switch srv.Version[:3] {
	case "6.2":
		clock, random = "advances", "same-every-call"
	case "7.0":
		clock = "advances"
	}
	return map[string][]string{
		"transactions/queue-error":       {"aborts"},
		"transactions/run-error":         {"no-rollback"},
		"transactions/discard":           {"drops-queue-and-watch"},
		"transactions/watch-write":       {"aborts"},
		"transactions/watch-expiry":      {"aborts"},
		"transactions/truncated-aof":     {"drops-transaction"},
		"scripts/arguments":              {"strings"},
		"scripts/call-pcall":             {"call-stops"},
		"scripts/partial-writes":         {"no-rollback"},
		"scripts/conversion":             {"lossy"},
		"scripts/truth":                  {"zero-is-true"},
		"scripts/big-integers":           {"rounds"},
		"scripts/digits":                 {"fourteen"},
		"scripts/time":                   {clock},
		"scripts/random":                 {random},
		"scripts/replication":            {"effects"},
		"script-cache/load":              {"shared-cache"},
		"script-cache/noscript-in-multi": {"rest-commits"},
		"script-cache/flush":             {"empties-cache"},
		"script-cache/restart":           {"functions-if-saved"},
		"long-scripts/stall":             {"blocks"},
		"long-scripts/busy":              {"refuses-others"},
		"long-scripts/kill":              {"killable"},
		"long-scripts/unkillable":        {"unkillable"},
		"pipelines/failed-command":       {"rest-runs"},
		"cluster/hash-tags":              {"by-hash-tag"},
		// These two depend on timing. The tests of countSplit and batchingOutcome pin down the choice.
		"pipelines/interleaving": {"interleaved", "not-seen"},
		"pipelines/batching":     {"round-trips-dominate", "little-gain"},
	}
}

func selected(t *testing.T, names ...string) []Probe {
	t.Helper()
	probes, err := Select(names)
	if err != nil {
		t.Fatal(err)
	}
	return probes
}

func run(t *testing.T, srv *server.Server, names ...string) *Report {
	t.Helper()
	report, err := Run(t.Context(), Target{Server: srv, Prefix: prefix, Binary: redistest.Binary(t)}, selected(t, names...))
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// asGuest connects to a test's server as if it were the user's own, with these ACL rules.
func asGuest(t *testing.T, srv *server.Server, rules ...string) *server.Server {
	t.Helper()
	err := srv.EachPrimary(func(conn redis.Conn) error {
		_, err := conn.Do("ACL", redis.Args{"SETUSER", "guest", "on", ">secret", "~" + prefix + "*"}.AddFlat(rules).Add("+info", "+cluster|slots", "+cluster|keyslot")...)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	address := srv.Address
	address.User, address.Password = "guest", "secret"
	guest, err := server.Connect(t.Context(), address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = guest.Close() })
	return guest
}

func wantKeys(t *testing.T, srv *server.Server, want ...string) {
	t.Helper()
	if keys, err := srv.Keys(""); err != nil || !slices.Equal(keys, want) {
		t.Errorf("the server holds %q (error %v), want %q", keys, err, want)
	}
}

// wantKnown checks that exactly the named probes were skipped, and that the rest saw what is known.
func wantKnown(t *testing.T, srv *server.Server, report *Report, skip ...string) {
	t.Helper()
	want := known(srv)
	for _, f := range report.Findings {
		name := f.Topic + "/" + f.Name
		switch {
		case slices.Contains(skip, name):
			if f.Status != Skipped || len(f.Steps) > 0 {
				t.Errorf("%s was not skipped: %+v", name, f)
			}
		case name == "script-cache/restart" && srv.Version[:3] == "6.2":
			if f.Status != Skipped {
				t.Errorf("%s needs functions: %+v", name, f)
			}
		case f.Status != Observed || !slices.Contains(want[name], f.Behaviour) || len(f.Steps) == 0:
			t.Errorf("%s: want %q, got %+v", name, want[name], f)
		}
		for _, step := range f.Steps {
			if keyless.MatchString(step.Sent) && !slices.Contains(privateOnly, name) {
				t.Errorf("%s sends a script without a key: %s", name, step.Sent)
			}
		}
		delete(want, name)
	}
	if len(want) > 0 {
		t.Errorf("no finding for %q", slices.Sorted(maps.Keys(want)))
	}
}

// keyless matches what some hosted services refuse.
var keyless = regexp.MustCompile(`^EVAL(SHA)? ("[^"]*"|\S+) 0\b`)

var privateOnly = []string{
	"transactions/truncated-aof", "scripts/random", "scripts/replication", "script-cache/flush", "script-cache/restart",
	"long-scripts/stall", "long-scripts/busy", "long-scripts/kill", "long-scripts/unkillable",
}

func TestPrivateServer(t *testing.T) {
	srv := redistest.Start(t)
	report := run(t, srv)
	wantKnown(t, srv, report)
	for line := range strings.Lines(written(t, report.WriteTable)) {
		if width := len([]rune(strings.TrimSuffix(line, "\n"))); width > pageWidth {
			t.Errorf("%d columns: %s", width, line)
		}
	}
}

func TestGuestLeavesTheServerAsItWas(t *testing.T) {
	srv := redistest.Start(t)
	owner := redistest.Dial(t, srv)
	_ = owner.Send("SET", prefix+"theirs", "kept")
	sha, err := redis.String(owner.Do("SCRIPT", "LOAD", "return 'theirs'"))
	if err != nil {
		t.Fatal(err)
	}
	guest := asGuest(t, srv, "+@all", "-@dangerous")

	wantKnown(t, srv, run(t, guest), append(privateOnly, "cluster/hash-tags")...)

	wantKeys(t, srv, prefix+"theirs")
	if _, err := owner.Do("EVALSHA", sha, 0); err != nil {
		t.Errorf("the owner's script is gone: %v", err)
	}
	if denied, err := owner.Do("ACL", "LOG"); err != nil || render(denied) != "[]" {
		t.Errorf("the probes tried what a guest may not: %s (error %v)", render(denied), err)
	}
}

func TestNothingIsWrittenToAFullServer(t *testing.T) {
	srv := redistest.Start(t, "--maxmemory", "4mb", "--maxmemory-policy", "allkeys-lru")
	target := Target{Server: asGuest(t, srv, "+@all"), Prefix: prefix}
	if report, err := Run(t.Context(), target, selected(t, "scripts/truth")); err == nil || len(report.Findings) > 0 {
		t.Errorf("got %+v, error %v", report.Findings, err)
	}
	target.AllowEviction = true
	if _, err := Run(t.Context(), target, selected(t, "scripts/truth")); err != nil {
		t.Error(err)
	}
}

func TestGuestOfACluster(t *testing.T) {
	srv := redistest.StartCluster(t)
	wantKnown(t, srv, run(t, asGuest(t, srv, "+@all", "-@dangerous")), privateOnly...)
	wantKeys(t, srv)
}

func TestRefusalSkipsAndShowsWhy(t *testing.T) {
	for _, c := range []struct{ rule, probe string }{
		{"-@scripting", "scripts/conversion"},
		{"-@transaction", "transactions/run-error"},
		{"-decr", "scripts/partial-writes"}, // inside a script
		{"-incr", "scripts/call-pcall"},
		{"-incr", "pipelines/interleaving"},
		{"-eval", "pipelines/batching"},
	} {
		t.Run(c.rule+" "+c.probe, func(t *testing.T) {
			srv := redistest.Start(t)
			f := run(t, asGuest(t, srv, "+@all", c.rule), c.probe).Findings[0]
			if f.Status != Skipped || !reply(f.Steps[len(f.Steps)-1].Reply).failed() {
				t.Errorf("got %+v", f)
			}
			wantKeys(t, srv)
		})
	}
}

// A real server with swapped commands behaves as no probe expects, and none may say otherwise.
func TestConclusionsComeFromReplies(t *testing.T) {
	swap := func(a, b string) []string {
		return []string{"--rename-command", a, "spare", "--rename-command", b, a, "--rename-command", "spare", b}
	}
	for name, c := range map[string]struct{ settings, probes []string }{
		"EXEC discards": {swap("EXEC", "DISCARD"), []string{"transactions", "script-cache/noscript-in-multi"}},
		"EVAL reads":    {swap("EVAL", "MGET"), []string{"scripts", "pipelines/batching"}},
		"EVALSHA reads": {swap("EVALSHA", "MGET"), []string{"script-cache"}},
		"INCR falls":    {swap("INCR", "DECR"), []string{"pipelines"}},
	} {
		t.Run(name, func(t *testing.T) {
			report := run(t, asGuest(t, redistest.Start(t, c.settings...), "+@all", "~*"), c.probes...)
			for _, f := range report.Findings {
				if f.Status != Unexpected && !slices.Contains(privateOnly, f.Topic+"/"+f.Name) {
					t.Errorf("%s/%s: got %+v", f.Topic, f.Name, f)
				}
			}
		})
	}
}

func TestWatchThatMissesExpiry(t *testing.T) {
	srv := redistest.Start(t, "--rename-command", "WATCH", "spare", "--rename-command", "TOUCH", "WATCH")
	report := run(t, srv, "transactions/watch-write", "transactions/watch-expiry")
	if write, expiry := report.Findings[0], report.Findings[1]; write.Status != Unexpected || expiry.Behaviour != "commits" {
		t.Errorf("got %+v and %+v", write, expiry)
	}
}

// midway is a probe that writes a key, leaves a transaction open, meets with an event, and goes on.
func midway(event func()) Probe {
	return Probe{topic: "test", name: "midway", experiment: func(l *lab) Outcome {
		a := l.client("A")
		a.do("SET", l.key("left"), 1)
		a.do("MULTI")
		event()
		a.do("EXEC")
		return unexpected
	}}
}

func TestInterruptKeepsFindingsAndCleansUp(t *testing.T) {
	srv := redistest.Start(t)
	ctx, interrupt := context.WithCancel(t.Context())
	probes := append(selected(t, "scripts/truth"), midway(interrupt))
	report, err := Run(ctx, Target{Server: asGuest(t, srv, "+@all", "-@dangerous"), Prefix: prefix}, probes)
	if !errors.Is(err, context.Canceled) || len(report.Findings) != 1 {
		t.Errorf("got %+v, error %v", report.Findings, err)
	}
	wantKeys(t, srv)
}

func TestLostServerIsAnErrorNotAFinding(t *testing.T) {
	srv := redistest.Start(t)
	report, err := Run(t.Context(), Target{Server: srv}, []Probe{midway(func() { _ = srv.Kill() })})
	if err == nil || !strings.Contains(err.Error(), "test/midway: lost the connection") || len(report.Findings) > 0 {
		t.Errorf("got %+v, error %v", report.Findings, err)
	}
}

func TestSelect(t *testing.T) {
	var got []string
	for _, p := range selected(t, "cluster", "Scripts/TIME", "cluster/hash-tags") {
		got = append(got, p.name)
	}
	if want := []string{"time", "hash-tags"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for name, want := range map[string]string{"pipeline": "pipelines", "scripts/tim": "scripts/time"} {
		if _, err := Select([]string{name}); err == nil || !strings.Contains(err.Error(), strconv.Quote(want)) {
			t.Errorf("%s: got %v, want a suggestion of %s", name, err, want)
		}
	}
}

func TestCountSplit(t *testing.T) {
	whole, gap := []any{int64(1), int64(2)}, []any{int64(3), int64(5)}
	for name, c := range map[string]struct {
		batches [][]any
		split   int
		ok      bool
	}{
		"consecutive": {[][]any{whole, whole}, 0, true},
		"gaps":        {[][]any{gap, whole, gap}, 2, true},
		"repeated":    {[][]any{{int64(1), int64(1)}}, 0, false},
		"error":       {[][]any{whole, {int64(1), redis.Error("ERR")}}, 0, false},
	} {
		if split, ok := countSplit(c.batches); split != c.split || ok != c.ok {
			t.Errorf("%s: got %d, %v", name, split, ok)
		}
	}
}

func TestBatchingOutcome(t *testing.T) {
	if got := batchingOutcome(30*time.Second, time.Second); !strings.Contains(got.Conclusion, "30 times") {
		t.Errorf("got %+v", got)
	}
	if got := batchingOutcome(3*time.Second, 2*time.Second); got.Behaviour != "little-gain" {
		t.Errorf("got %+v", got)
	}
}
