package main

import (
	"strings"
	"testing"

	"github.com/atombench/atombench/internal/server/redistest"
)

func TestProbeCommand(t *testing.T) {
	private := "--server-bin=" + redistest.Binary(t)
	srv := redistest.Start(t, "--rename-command", "WATCH", "spare", "--rename-command", "TOUCH", "WATCH")
	withoutWatch := "--url=redis://:" + srv.Password + "@" + srv.Addr
	for name, c := range map[string]struct {
		args   []string
		status int
		want   string
	}{
		"table":          {[]string{private, "script-cache/flush"}, exitHeld, "(error) NOSCRIPT"},
		"markdown":       {[]string{private, "scripts/truth", "--format=markdown"}, exitHeld, "## scripts\n"},
		"json":           {[]string{private, "scripts/truth", "--format=JSON"}, exitHeld, `"behaviour": "zero-is-true"`},
		"unexpected":     {[]string{withoutWatch, "transactions/discard", "transactions/watch-write"}, exitUndecided, "UNEXPECTED"},
		"all skipped":    {[]string{withoutWatch, "long-scripts"}, exitUndecided, "on a private server only"},
		"unknown topic":  {[]string{"script"}, exitUsage, `did you mean "scripts"?`},
		"unknown format": {[]string{"--format=benchstat"}, exitUsage, "json, markdown, table"},
	} {
		var output strings.Builder
		status := execute(t.Context(), append([]string{"probe"}, c.args...), &output, &output)
		if got := output.String(); status != c.status || !strings.Contains(got, c.want) || strings.Contains(got, srv.Password) {
			t.Errorf("%s: exit %d, want %d with %q and no password:\n%s", name, status, c.status, c.want, got)
		}
	}
}
