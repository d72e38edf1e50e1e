package harness

import (
	"cmp"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"

	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/workloads"
)

// Version is set when a release is built. Otherwise BuildVersion asks the Go toolchain.
var Version string

// BuildVersion names this build of atombench.
func BuildVersion() string {
	const module = "github.com/atombench/atombench"
	if info, known := debug.ReadBuildInfo(); known && Version == "" {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "(devel)" {
				return cmp.Or(m.Version, "dev")
			}
		}
	}
	return cmp.Or(Version, "dev")
}

// begin starts the result document.
func (s *session) begin() {
	s.run = &results.Run{
		Format: results.Format, Version: BuildVersion(), StartedAt: time.Now(), Seed: s.Seed,
		Server:  s.describeServer(),
		Machine: results.Machine{OS: runtime.GOOS, Arch: runtime.GOARCH, Cores: runtime.NumCPU(), Go: runtime.Version()},
	}
	if processors, err := cpu.Info(); err == nil && len(processors) > 0 {
		s.run.Machine.CPU = processors[0].ModelName
	}
	if s.Load != nil {
		s.run.Shard = s.Load.Shard
	}
	for _, group := range s.groups {
		w := group[0].Workload
		s.run.Workloads = append(s.run.Workloads, results.Workload{Name: w.Name, Summary: w.Summary, Unit: cmp.Or(w.Unit, "operations")})
		for _, e := range group {
			described := describe(e)
			if found := s.surveys[e]; found != nil {
				described.JudgedBy = found.JudgedBy
				s.run.Caveats = append(s.run.Caveats, found.Caveats...)
			}
			if library := e.Strategy.Library; library != nil && s.Load != nil {
				described.Overhead = library.Overhead()
			}
			s.run.Strategies = append(s.run.Strategies, described)
		}
	}
}

func (s *session) describeServer() results.Server {
	target := s.site.Server
	return results.Server{Name: target.Name, Version: target.Version, Private: target.Private, Primaries: target.Primaries()}
}

func describe(e *client.Candidate) results.Strategy {
	s := e.Strategy
	d := results.Strategy{Workload: e.Workload.Name, Name: s.Name, Summary: s.Summary, Claims: append([]history.Hazard{}, s.Claims...)}
	if e.Skipped == "" {
		d.Danger = e.Danger
	}
	if w := e.Workload; w.Serial {
		d.InvariantsOnly, d.Invariants = true, len(w.Invariants)
	}
	if s.Recipe != nil {
		d.Code = append(d.Code, results.Listing{Title: filepath.Base(s.Recipe.Path), Language: "yaml", Text: s.Recipe.Text})
	}
	for kind, op := range e.Workload.Ops {
		if !e.Implements(history.Kind(kind)) && op.Name != workloads.TTL && !op.Sweeps {
			d.NotChecked = append(d.NotChecked, op.Name)
		} else if commands := s.Commands[op.Name]; commands != "" && s.Recipe == nil {
			d.Code = append(d.Code, results.Listing{Title: op.Name, Language: "redis", Text: commands})
		}
	}
	for _, script := range s.Scripts {
		if !slices.ContainsFunc(d.Code, func(l results.Listing) bool { return l.SHA == script.SHA && l.Title == script.Name }) {
			d.Code = append(d.Code, results.Listing{Title: script.Name, Language: "lua", Text: script.Source, SHA: script.SHA})
		}
	}
	return d
}
