// Package compare is the CI gate: it says whether a new run is worse than an old one.
package compare

import (
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
)

// Verdict is the gate's answer, for a whole run or for one cell's speed.
type Verdict string

// Only Pass lets a change through.
const (
	Pass       Verdict = "pass"
	Regression Verdict = "regression"
	// Undecided means that nothing is known to be worse, but something could not be judged.
	Undecided Verdict = "undecided"
)

// Kind says what a finding is about.
type Kind string

// The kinds of finding.
const (
	KindVerdict    Kind = "verdict"
	KindVanished   Kind = "vanished"
	KindRoundTrips Kind = "round-trips"
	KindGoodput    Kind = "goodput"
	KindP99        Kind = "p99"
	KindCaveat     Kind = "caveat"
	KindServerCPU  Kind = "server-cpu"
	KindCommands   Kind = "commands"
)

// Finding is one regression.
type Finding struct {
	results.Subject
	// Setting is absent for an exploration.
	Setting *results.Setting `json:"setting,omitempty"`
	Kind    Kind             `json:"kind"`
	Message string           `json:"message"`
	// Transcript and Diagnosis are the new run's, where a schedule shows the regression.
	Transcript *results.Transcript `json:"transcript,omitempty"`
	Diagnosis  *results.Diagnosis  `json:"diagnosis,omitempty"`
}

// Report is the comparison of two runs.
type Report struct {
	Verdict     Verdict `json:"verdict"`
	MaxSlowdown float64 `json:"max_slowdown"`
	// Paired means that the two alternated in one run. Only then is server CPU judged, by MaxCPU.
	Paired      bool      `json:"paired,omitempty"`
	MaxCPU      float64   `json:"max_cpu,omitempty"`
	Regressions []Finding `json:"regressions"`
	// Undecided says what could not be judged, and Notes what a reader should know besides.
	Undecided []string `json:"undecided"`
	Notes     []string `json:"notes"`
	// RepeatsNeeded is set where there were too few to judge speed.
	RepeatsNeeded int `json:"repeats_needed,omitempty"`
	// Alpha is the significance level of one comparison, after allowing for their number.
	Alpha float64 `json:"alpha,omitempty"`
	// MachineSpeed is the new run's calibration over the old one's.
	MachineSpeed float64 `json:"machine_speed,omitempty"`
	// Cells are those whose speed both runs measured.
	Cells []Cell `json:"cells"`
	// Verdicts counts the cells and explorations whose verdicts were compared.
	Verdicts int `json:"verdicts_compared"`
	// Folder is the new run's, which printed commands need.
	Folder string `json:"-"`
	// failures show the verdicts that broke.
	failures []analysis.Failure
}

// comparison is a report in the making.
type comparison struct {
	Report
	before, after *results.Run
	// contradictions are kept, since finding them means unpacking a histogram.
	contradictions map[*results.Cell][]analysis.Contradiction
}

// Runs compares a new run with an old one. maxSlowdown is the loss of speed to
// tolerate: 0.2 for 20%. The error says why two runs cannot be compared.
func Runs(before, after *results.Run, maxSlowdown float64) (*Report, error) {
	before, bareBefore := withTrafficOf(before, after)
	after, bareAfter := withTrafficOf(after, before)
	c := newComparison(before, after, maxSlowdown)
	if bare := bareBefore + bareAfter; bare > 0 {
		c.note("One run records no distribution or other traffic for %s, so it was taken to be the other's.", words.Plural(bare, "measurement"))
	}
	return c.judgeAll()
}

func newComparison(before, after *results.Run, maxSlowdown float64) *comparison {
	return &comparison{
		Report: Report{MaxSlowdown: maxSlowdown, Regressions: []Finding{}, Undecided: []string{}, Notes: []string{}, Cells: []Cell{}},
		before: before, after: after, contradictions: map[*results.Cell][]analysis.Contradiction{},
	}
}

func (c *comparison) judgeAll() (*Report, error) {
	if err := compatible(c.before, c.after); err != nil {
		return nil, fmt.Errorf("the runs cannot be compared: %w", err)
	}
	c.noteCircumstances()
	c.noteContradictions("old", c.before)
	c.noteContradictions("new", c.after)
	c.judgeSpeeds(c.judgeVerdicts())
	c.allowForMends()
	c.judgeTerms()
	c.gatherEvidence()
	switch {
	case len(c.Regressions) > 0:
		c.Verdict = Regression
	case len(c.Undecided) > 0:
		c.Verdict = Undecided
	default:
		c.Verdict = Pass
	}
	return &c.Report, nil
}

func compatible(before, after *results.Run) error {
	was, is := workloads(before), workloads(after)
	switch {
	case len(was) == 0:
		return errors.New("the old one has no results")
	case len(is) > 0 && !slices.ContainsFunc(was, func(name string) bool { return slices.Contains(is, name) }):
		return fmt.Errorf("they share no workload: the old one has %s, the new one %s", words.List(was), words.List(is))
	case max(before.Merged, 1) != max(after.Merged, 1):
		return fmt.Errorf("the old one has the load of %s, the new one of %d", words.Plural(max(before.Merged, 1), "generator"), max(after.Merged, 1))
	case before.Server.Primaries != after.Server.Primaries:
		return fmt.Errorf("the old one ran on %s, the new one on %s", before.ServerLabel(), after.ServerLabel())
	}
	// Cells at other settings have not vanished, unless some at the same settings show that the runs are alike.
	var difference string
	cells := after.CellsByKey()
	for i := range before.Cells {
		if cells[before.Cells[i].Key()] != nil {
			return nil
		}
		if difference == "" {
			difference = after.SettingDifference(&before.Cells[i])
		}
	}
	if difference != "" {
		return fmt.Errorf("no measurement has the same settings in both (%s)", difference)
	}
	return nil
}

func workloads(run *results.Run) []string {
	return lo.Uniq(lo.Map(run.Findings(), func(f results.Finding, _ int) string { return f.Workload }))
}

func (c *comparison) noteCircumstances() {
	if was, is := c.before.ServerLabel(), c.after.ServerLabel(); was != is && c.before.Server.Name != "" && c.after.Server.Name != "" {
		c.note("The servers differ, and any change may be theirs: %s, then %s.", was, is)
	}
	if was, is := c.before.Machine.Label(), c.after.Machine.Label(); was != is && c.before.Machine.Cores > 0 && c.after.Machine.Cores > 0 {
		c.note("The machines differ: %s, then %s.", was, is)
	}
	if was, is := c.before.Bounds, c.after.Bounds; was != nil && is != nil && was.Preemptions != is.Preemptions {
		c.note("Exploration allowed %s, then %d, which can change a verdict by itself.", words.Plural(was.Preemptions, "preemption"), is.Preemptions)
	}
	if was, is := c.before.Bounds, c.after.Bounds; was != nil && is != nil && was.Depth != is.Depth {
		c.note("Exploration went to depth %d, then %d, which can change a verdict by itself.", was.Depth, is.Depth)
	}
	if c.before.Stopped != "" {
		c.undecided("The old run stopped early, so it is no full baseline: %s.", c.before.Stopped)
	}
	if c.after.Stopped != "" {
		c.undecided("The new run stopped early, and what it did not reach was not compared: %s.", c.after.Stopped)
	}
}

func (c *comparison) note(format string, args ...any) {
	c.Notes = append(c.Notes, fmt.Sprintf(format, args...))
}

func (c *comparison) noteOnce(sentence string) { c.Notes = lo.Union(c.Notes, []string{sentence}) }

func (c *comparison) undecided(format string, args ...any) {
	c.Undecided = append(c.Undecided, fmt.Sprintf(format, args...))
}

// place is a cell or an exploration, as findings name it.
type place struct {
	results.Subject
	setting *results.Setting
}

func (p place) String() string {
	if p.setting == nil {
		return fmt.Sprintf("%s under %s (exploration)", p.Name(), p.Hazard)
	}
	return fmt.Sprintf("%s under %s (%s)", p.Name(), p.Hazard, p.setting.Label())
}

func (c *comparison) regress(at place, kind Kind, what string) {
	c.Regressions = append(c.Regressions, Finding{Subject: at.Subject, Setting: at.setting, Kind: kind, Message: fmt.Sprintf("%s: %s", at, what)})
}
