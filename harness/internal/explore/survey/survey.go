// Package survey finds out, from outside and with one client at a time, on what terms a strategy
// is to be judged: which terms it is given, which it keeps by itself, which sound variants it
// follows, and what true limits it has. It needs no source.
package survey

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/harness/internal/clock"
	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/harness/internal/explore/judge"
	"github.com/atombench/atombench/harness/internal/explore/scenario"
	"github.com/atombench/atombench/harness/internal/explore/schedule"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/workloads"
)

// Findings are what a survey found.
type Findings struct {
	// Executor runs the strategy under the profile that was found.
	execute.Executor
	execute.Traits
	// JudgedBy states that profile in sentences.
	JudgedBy []string
	Caveats  []results.Caveat
	// Hint names an option or a workload under which the walks would pass, if they do not.
	Hint string
	// Walks have been run and judged.
	Walks []*execute.Run
	// Irregular is set if it does not send the same commands each time that it is given the same scenario.
	Irregular bool
	// Trips is about how many round trips an operation takes.
	Trips int
	// Fault is an error in the plainest use of the strategy, after which nothing more was tried.
	Fault error

	// Depth says how hard to search.
	Depth int
	// MostWalks, if set, thins the walks of a strategy whose steps are slow.
	MostWalks int

	// These are for the generator.
	lives      []time.Duration
	forgets    time.Duration
	mostAmount int64
	paths      []workloads.Scenario

	memory *judge.Memory
	// reference and learned are set for a workload with no model.
	reference *judge.Reference
	learned   *scenario.Learned
}

// Generator makes scenarios that keep to the findings.
func (f *Findings) Generator() *scenario.Generator {
	c := f.Candidate
	return &scenario.Generator{
		Workload: c.Workload, Params: f.Params(), Own: c.Own, Implements: c.Implements,
		WholeSeconds: c.Strategy.Seconds, OnePeriod: f.Real(), Start: clock.Epoch.Add(c.ClockOffset), Horizon: f.Horizon(), Depth: f.Depth, Learned: f.learned,
		Lives: f.lives, MostAmount: f.mostAmount, Paths: f.paths, Forgets: f.forgets, FreeLead: f.FreeLead(),
	}
}

// Judge judges by the findings.
func (f *Findings) Judge() judge.Judge {
	return judge.Judge{
		Workload: f.Candidate.Workload, Variants: f.Candidate.Variants, ClockOffset: f.Candidate.ClockOffset,
		Real: f.Real(), Memory: f.memory, Reference: f.reference, Executor: f.Executor,
	}
}

// Declared are the findings with no survey: only what the strategy says of itself.
func Declared(executor execute.Executor, depth int, memory *judge.Memory) *Findings {
	return &Findings{Executor: executor, Trips: 1, Depth: depth, memory: memory}
}

// surveyor is a survey under way. After an error it runs nothing more, and its answers are empty.
type surveyor struct {
	*Findings
	ctx context.Context
	err error
	// misfit is set if a walk breaks the rules under every variant.
	misfit bool
	// splitsSeconds is worked out only if it is needed.
	splitsSeconds func() bool
}

// Purpose is the most that a survey's findings will be used for.
type Purpose uint8

// The purposes.
const (
	ForLoad Purpose = iota
	ForReplay
	ForExploration
)

// Survey goes on from what a strategy has declared.
func Survey(ctx context.Context, declared *Findings, purpose Purpose) (*Findings, error) {
	s := &surveyor{Findings: new(*declared), ctx: ctx}
	s.splitsSeconds = sync.OnceValue(s.reopensMidSecond)
	stages := []func(){s.firstLook, s.regularity, s.steps, s.amounts, s.terms, s.measureClockOffset, s.measureRenewal, s.shownVariants, s.retention}
	// The walks take most of the time. Short of exploration, they only serve to find a recipe's mistakes, or the variants that bear on time.
	if strategy := s.Candidate.Strategy; purpose == ForExploration || strategy.Foreign() || !strategy.BuiltIn && s.workload().Timed() {
		stages = append(stages, s.walk, s.findPaths, s.caveats)
	}
	if s.workload().Serial {
		s.reference, s.learned, stages = judge.NewReference(), &scenario.Learned{}, s.serialStages(purpose)
	}
	for _, stage := range stages {
		if s.err == nil && s.Fault == nil {
			stage()
		}
	}
	s.state()
	return s.Findings, s.err
}

func (s *surveyor) workload() *workloads.Workload { return s.Candidate.Workload }

func (s *surveyor) spec(op string) *workloads.OpSpec {
	kind, _ := s.workload().Kind(op) // the generator gave it
	return &s.workload().Ops[kind]
}

func (s *surveyor) change(edit func(*client.Profile)) {
	profile := s.Candidate.Profile
	edit(&profile)
	s.Candidate = s.Candidate.With(profile)
}

func (s *surveyor) adopt(variant history.Variant) {
	s.change(func(p *client.Profile) { p.Variants = p.Variants.With(variant) })
}

// run runs scenarios of one operation at a time. It never returns nil for one.
func (s *surveyor) run(observe execute.Observation, scenarios ...workloads.Scenario) []*execute.Run {
	schedules := make([]schedule.Schedule, len(scenarios))
	for i := range scenarios {
		schedules[i].Scenario = scenarios[i]
	}
	runs := make([]*execute.Run, len(scenarios))
	if s.err == nil && s.Fault == nil {
		executor := s.Executor
		executor.Observe = max(executor.Observe, observe)
		done, err := executor.RunAll(s.ctx, schedules, func(*execute.Run) {})
		s.err = err
		copy(runs, done)
	}
	for i, run := range runs {
		if run == nil {
			runs[i] = &execute.Run{Schedule: schedules[i], Repeated: -1}
			continue
		}
		s.Add(run.Traits)
		if s.Fault == nil && (errors.Is(run.Fault, client.ErrHung) || clock.Loops(run.Fault)) {
			s.Fault = run.Fault
		}
	}
	return runs
}

func walkOf(base workloads.Scenario, parts ...[]workloads.Action) workloads.Scenario {
	// A wait of no time is no action at all.
	base.Before = slices.DeleteFunc(slices.Concat(parts...), func(a workloads.Action) bool { return a == workloads.Action{} })
	return base
}

func (s *surveyor) passes(run *execute.Run) bool {
	return len(run.Ops) > 0 && s.Judge().Verdict(s.ctx, run).Verdict == checker.Pass
}

// firstLook does each operation once, and sees where the strategy keeps the state that must expire.
func (s *surveyor) firstLook() {
	g := s.Generator()
	plainest := walkOf(g.Base(), g.Natural(g.Base()))
	s.err = s.Weigh(s.ctx, plainest, g.Repeated())
	run := s.run(execute.EveryStep, plainest)[0]
	if run.Fault != nil {
		s.Fault = run.Fault
	}
	// Each operation has an event at its call and one at its return, besides those of its commands.
	s.Trips = max((run.Length+len(run.Ops)/2)/max(len(run.Ops), 1)-2, 1)
	if !s.Real() {
		s.lives = lifetimes([]*execute.Run{run})
	}
	var expiring []string
	for _, entry := range afterFirstOperation(run) {
		if entry.Deadline != clock.NoExpiry && !entry.ByFields {
			expiring = append(expiring, run.Mark(entry.Key))
		}
	}
	s.change(func(p *client.Profile) { p.ExpiringKeys = expiring })
}

func afterFirstOperation(run *execute.Run) (state execute.State) {
	for _, event := range run.Events {
		if event.Kind == results.Returned {
			break
		}
		if event.State != nil {
			state = event.State
		}
	}
	return state
}

// Do is for the variants that recognise themselves.
func (s *surveyor) Do(actions ...workloads.Action) []history.Op {
	ops := s.run(execute.Never, walkOf(s.Generator().Base(), actions))[0].Ops
	// A variant may index what it asked for, also where the strategy lacks an operation or has failed at one.
	for len(ops) < (workloads.Scenario{Before: actions}).Size() {
		ops = slices.Insert(ops, min(1, len(ops)), history.Op{Outcome: history.Failed})
	}
	return ops
}

func (s *surveyor) Terms() history.Terms { return s.Params().Terms }

func (s *surveyor) Silent(op string) bool {
	kind, err := s.workload().Kind(op)
	return err == nil && s.Traits.Silent&(1<<kind) != 0
}

func (s *surveyor) shownVariants() {
	for _, variant := range s.workload().AllVariants() {
		if variant.Shows != nil && !variant.Asked && variant.Shows(s) {
			s.adopt(variant.Name)
		}
	}
}

// state adds a sentence for each variant to those for the terms.
func (s *surveyor) state() {
	// A library on the real clock may read it, and nothing would show that.
	s.change(func(p *client.Profile) { p.CallerClock = s.CallerClock || s.Real() && s.Candidate.SeesCuts() })
	s.stateLibrary()
	for _, variant := range s.workload().AllVariants() {
		// Beside a fault, a variant may only be what makes that look a little smaller.
		doubtful := s.misfit && variant.Shows == nil && !s.Candidate.Strategy.Variants.Has(variant.Name)
		if s.Candidate.Variants.Has(variant.Name) && variant.Says != "" && !doubtful {
			s.JudgedBy = append(s.JudgedBy, variant.Says)
		}
	}
}
