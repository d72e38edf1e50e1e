package survey

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/harness/internal/explore/scenario"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/workloads"
)

// serialStages survey a strategy whose workload has no model.
func (s *surveyor) serialStages(purpose Purpose) []func() {
	stages := []func(){s.freshState, s.plainWalks, s.wholeRetention, s.timedWalks, s.judgeWalks, s.findRaces, s.coverage}
	if purpose == ForLoad {
		stages = append(stages, s.needInvariants)
	}
	return stages
}

func (s *surveyor) needInvariants() {
	if len(s.workload().Invariants) == 0 {
		s.change(func(p *client.Profile) {
			p.Untested = "it has no invariants, and load checks nothing else: add some, or explore it"
		})
	}
}

// freshState refuses an invariant that does not hold before any operation.
func (s *surveyor) freshState() {
	g := s.Generator()
	s.err = s.Weigh(s.ctx, g.SingleWalks()[0], workloads.Scenario{})
	run := s.run(execute.Never, g.Watched())[0]
	s.Fault = run.Fault
	for i := range run.Ops {
		if invariant, broken := s.workload().Broken(&run.Ops[i]); broken {
			s.Fault = fmt.Errorf("%s: the invariant `%s` fails on the fresh state, before any operation: %s",
				invariant.Place, invariant.Text, workloads.Abridged(run.Details[i].Text))
		}
	}
}

// mostRepeats is how often one operation is repeated to find where it is refused.
const mostRepeats = 250

func (s *surveyor) plainWalks() {
	const fewRepeats = 20
	g := s.Generator()
	walks, long := slices.Concat(g.SingleWalks(), g.RandomWalks(nil)), g.Repetitions(mostRepeats)
	for i, run := range s.run(execute.Never, g.Repetitions(fewRepeats)...) {
		// Only an operation that is still going strong has a limit further on.
		done := stepsOf(run)
		if slices.ContainsFunc(done[len(done)/2:], func(d walkStep) bool {
			return d.path.outcome == history.OK && (d.path.changed || s.spec(d.Op).Decides)
		}) {
			walks = append(walks, long[i])
			walks = append(walks, g.Sequels(long[i])...)
		} else {
			walks = append(walks, run.Schedule.Scenario)
		}
	}
	s.Walks = s.run(execute.Never, walks...)
	var ops, trips int
	for _, run := range s.Walks {
		for _, detail := range run.Details {
			ops, trips = ops+1, trips+detail.Trips
		}
	}
	s.Trips = max(trips/max(ops, 1), 1)
}

// lifetimes lists the expiries that runs have set, the shortest first. No time has passed in them.
func lifetimes(runs []*execute.Run) (all []time.Duration) {
	for _, run := range runs {
		for _, deadline := range run.Deadlines {
			all = append(all, time.UnixMilli(deadline).Sub(run.Start))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// wholeRetention finds whether all that the setup provides expires, although the code or the invariants cannot do without it.
// They are not meant for the time after that.
func (s *surveyor) wholeRetention() {
	if declared := s.Candidate.Own.Retention; declared > 0 {
		s.stateRetention(declared, "as it declares")
		return
	}
	g := s.Generator()
	lives := lifetimes(s.run(execute.Never, g.Watched()))
	if len(lives) == 0 {
		return
	}
	blank := s.withoutSetup(append([]workloads.Scenario{g.Watched()}, g.SingleWalks()...))
	if !s.breaksInvariant(blank[0]) && !slices.ContainsFunc(blank, func(run *execute.Run) bool { return run.Fault != nil }) {
		return
	}
	for _, life := range lives {
		if later := s.run(execute.Never, g.Watched(workloads.Action{Wait: life + g.Early}))[0]; s.err == nil && lastState(later) == lastState(blank[0]) {
			s.retain(life)
			s.stateRetention(life, "as measured")
			s.caveat(results.CaveatRetention, "It remembers its state for only %s. After that, all that the setup provides is gone.", workloads.Brief(life))
			return
		}
	}
}

func (s *surveyor) withoutSetup(walks []workloads.Scenario) []*execute.Run {
	prepared := s.Candidate
	defer func() { s.Candidate = prepared }()
	s.Candidate = new(*prepared)
	s.Candidate.Workload = new(*prepared.Workload)
	s.Candidate.Workload.Opening = ""
	return s.run(execute.Never, walks...)
}

func lastState(run *execute.Run) string { return lo.LastOrEmpty(run.Details).Text }

func (s *surveyor) breaksInvariant(run *execute.Run) bool {
	return slices.ContainsFunc(run.Ops, func(op history.Op) bool {
		_, broken := s.workload().Broken(&op)
		return broken
	})
}

// timedWalks wait past each expiry and, for code that reads a clock, past the spans that it is likely to count.
func (s *surveyor) timedWalks() {
	if !s.Timed() {
		return
	}
	g := s.Generator()
	var outlasting, partial []time.Duration
	for _, life := range thinned(lifetimes(s.Walks), 4) {
		outlasting = append(outlasting, life+g.Early)
		partial = append(partial, scenario.Part(life))
	}
	if s.CallerClock || s.ServerClock {
		outlasting = append(outlasting, g.Lease+g.Late, 32*24*time.Hour)
		partial = append(partial, time.Millisecond, g.Late, time.Minute+g.Late)
	}
	slices.Sort(outlasting)
	s.learned.Waits = outlasting
	s.Walks = append(s.Walks, s.run(execute.Never, g.RandomWalks(slices.Concat(outlasting, partial))...)...)
}

// judgeWalks checks the invariants, and runs each walk a second time to see that it goes the same way.
func (s *surveyor) judgeWalks() {
	j := s.Judge()
	var group errgroup.Group
	group.SetLimit(min(execute.Workers, max(s.MostOps/(2*mostRepeats+1), 1)))
	for _, run := range s.Walks {
		group.Go(func() error {
			run.Result = j.Verdict(s.ctx, run)
			return s.JudgeErr()
		})
	}
	s.err = cmp.Or(group.Wait(), s.err)
	failsAtOnce := slices.ContainsFunc(s.Walks, func(run *execute.Run) bool { return run.Result.Verdict == checker.Violation && run.Passed == 0 })
	if s.Expires && !failsAtOnce {
		s.Hint = "If the state need only be kept for a time, say how long, as in `terms: {retention: 10m}`."
	}
}

// coverage says what the walks could not reach.
func (s *surveyor) coverage() {
	w := s.workload()
	tally := make(workloads.Tally, len(w.Ops))
	for _, run := range s.Walks {
		tally.Add(run.Ops)
	}
	for kind, spec := range w.Ops {
		switch outcomes := tally[kind]; {
		case !w.IsWork(history.Kind(kind)):
		case outcomes[history.OK] == 0:
			s.change(func(p *client.Profile) {
				p.Untested = fmt.Sprintf("%s never succeeded, in %d tries: check its ok, its params and the setup", spec.Name, outcomes[history.Refused]+outcomes[history.Failed])
			})
		case outcomes[history.Refused] == 0 && spec.Decides:
			s.JudgedBy = append(s.JudgedBy, fmt.Sprintf("Its %s was never refused, even %d times in a row, so no limit of it was reached.", spec.Name, mostRepeats))
		}
	}
}

// Unrepeatable says why the strategy's serial runs are no reference, if they have turned out not to be.
func (f *Findings) Unrepeatable() string {
	if f.reference == nil || f.reference.Unrepeatable() == "" {
		return ""
	}
	return "one at a time it is not repeatable, as with SPOP or random numbers, so only its invariants could be checked " +
		"(the same operations in the same order gave " + f.reference.Unrepeatable() + ")"
}

// JudgeErr is any trouble that the judge has had with the server.
func (f *Findings) JudgeErr() error { return f.reference.Err() }
