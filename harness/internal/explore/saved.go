package explore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/folder"
	"github.com/atombench/atombench/internal/suggest"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/workloads"
)

// Format is the version of the schedule file that this build writes.
const Format = 1

// Limits of a schedule file.
const (
	maxFileBytes = 1 << 20
	maxActions   = 1000
)

// Saved is a schedule file. It holds its scenario, so it outlives changes to the workload's list.
type Saved struct {
	Format int `json:"format"`
	results.Subject
	// Recipe is the strategy's file, if it has one. In the file it is relative to the file's folder.
	Recipe string `json:"recipe,omitempty"`
	schedule
}

// keep makes the transcript of a failed schedule, and saves what is needed to run it again.
func (s *subject) keep(t *trace, hazard history.Hazard) (shown *results.Transcript, err error) {
	if shown = t.transcript(); s.Site.Dir == "" {
		return shown, nil
	}
	saved := Saved{Format: Format, Subject: s.entrant.Under(hazard), schedule: t.ran()}
	shown.File, err = s.Site.Keep("schedules", []string{saved.Workload, saved.Strategy, string(hazard) + ".json"}, func(path string) error {
		if source := s.entrant.Strategy.Recipe; source != nil {
			saved.Recipe = relative(filepath.Dir(path), source.Path)
		}
		return folder.WriteFile(path, func(w io.Writer) error {
			encoder := json.NewEncoder(w)
			encoder.SetIndent("", " ")
			return encoder.Encode(saved)
		})
	})
	// The other hazards break a script from outside.
	if err == nil && (hazard == history.Contention || hazard == history.Expiry || hazard == history.ClockSkew) {
		shown.Debug, err = t.debugLine()
	}
	return shown, err
}

// relative is the way from dir to path, or path in full where there is none.
func relative(dir, path string) string {
	dir, _ = filepath.Abs(dir) // fails only without a working directory, in which case nothing was saved
	path, _ = filepath.Abs(path)
	if way, err := filepath.Rel(dir, path); err == nil {
		return filepath.ToSlash(way)
	}
	return path
}

// Load reads a schedule file.
func Load(path string) (*Saved, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var saved Saved
	err = json.NewDecoder(transform.NewReader(io.LimitReader(file, maxFileBytes), unicode.BOMOverride(transform.Nop))).Decode(&saved)
	switch actions := len(saved.Scenario.Actions()); {
	case saved.Format > Format:
		err = fmt.Errorf("format %d is newer than this build reads (%d); upgrade atombench", saved.Format, Format)
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = fmt.Errorf("the schedule is truncated, or longer than %d bytes", maxFileBytes)
	case err != nil:
		err = fmt.Errorf("not a schedule: %w", err)
	case saved.Format < 1 || saved.Workload == "" || saved.Strategy == "" || actions == 0:
		err = errors.New("not a schedule: it needs a format, a workload, a strategy and a scenario")
	case actions > maxActions:
		err = fmt.Errorf("the scenario has more than %d actions", maxActions)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if saved.Recipe != "" && !filepath.IsAbs(saved.Recipe) {
		saved.Recipe = filepath.Join(filepath.Dir(path), saved.Recipe)
	}
	return &saved, nil
}

func (s *Saved) validate(w *workloads.Workload) error {
	if w.Has(history.Limit) && s.Scenario.Limit < 1 {
		return errors.New("the scenario needs a limit of 1 or more")
	}
	for _, action := range s.Scenario.Actions() {
		if action.Wait > 0 && action.Op == "" && !slices.Contains(s.Scenario.Race, action) {
			continue
		}
		kind, err := w.Kind(action.Op)
		if err != nil {
			return err
		}
		if err := w.Validate(&history.Op{Kind: kind, Arg: action.Arg, HasArg: true}); err != nil {
			return err
		}
	}
	for _, m := range append([]move{{Hazard: s.Hazard}}, s.Moves...) {
		if m.Hazard != "" && m.Hazard.Meaning() == "" {
			return suggest.Unknown("hazard", string(m.Hazard), history.HazardNames())
		}
		if m.Hazard == history.Expiry && m.By < 0 {
			return errors.New("a stall cannot be negative")
		}
	}
	return nil
}

// Replay runs a saved schedule again. If the strategy has changed, it follows the moves as far as they can be made.
func (x *Explorer) Replay(ctx context.Context, e *client.Entrant, saved *Saved) (results.Exploration, error) {
	found := results.Exploration{Subject: e.Under(saved.Hazard), Schedules: 1}
	s := x.subject(e)
	err := saved.validate(e.Workload)
	switch {
	case err != nil:
		return found, fmt.Errorf("the schedule: %w", err)
	case e.Skipped != "":
		return found, fmt.Errorf("%s %s", e, e.Skipped)
	case (saved.Failover || saved.strikes(history.ScriptFlush)) && !x.Site.Server.Private:
		return found, fmt.Errorf("%s %s", saved.Hazard, client.PrivateOnly)
	case e.Strategy.ServerClock && saved.waiting() > longestRealWait:
		return found, errors.New("the schedule was made on a virtual clock, and this strategy reads the server's: explore it afresh")
	}
	t, err := s.perform(ctx, saved.schedule)
	if err != nil {
		return found, err
	}
	if found.Result = t.result; len(t.history.Ops) == 0 {
		return found, fmt.Errorf("%s has none of the schedule's operations", e)
	}
	found.Transcript, err = s.keep(t, saved.Hazard)
	return found, err
}
