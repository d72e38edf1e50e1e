package survey

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"time"

	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/harness/internal/clock"
	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/harness/internal/explore/scenario"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/workloads"
)

// adoptMeasured leaves a term that could not be found as it was asked, so that the walks show what is wrong.
func (s *surveyor) adoptMeasured(term history.Term, value int64) {
	switch {
	case value == 0:
		s.JudgedBy = append(s.JudgedBy, fmt.Sprintf("It is not given a %s, and none could be measured, so it is held to those that were asked for.", term))
	case term != history.Limit && value < int64(workloads.MinDuration):
		s.JudgedBy = append(s.JudgedBy, fmt.Sprintf("Its %s of %s is too short to be meant, so it is held to those that were asked for.", term, wordTerm(term, value)))
	default:
		s.own(term, value)
		s.JudgedBy = append(s.JudgedBy, fmt.Sprintf("Its %s is %s, as measured: it is not given one.", term, wordTerm(term, value)))
	}
}

func (s *surveyor) own(term history.Term, value int64) {
	s.change(func(p *client.Profile) { p.Own = p.Own.With(term, value) })
}

func (s *surveyor) valueOf(term history.Term) int64 {
	if term == history.Limit {
		return s.measureLimit()
	}
	return int64(s.measurePeriod())
}

// fixRate is for code that is given one of a limit and a window, and has a rate of its own that decides the other.
// The one that it is given is then kept at a single value. It takes the other as it usually is, and returns it as it is to be judged.
func (s *surveyor) fixRate(given, other history.Term, usual int64) int64 {
	fixed := int64(10 * time.Second)
	if given == history.Limit {
		fixed = 10
	}
	s.own(given, fixed)
	value := s.valueOf(other)
	if usual == 0 || value == 0 || value == usual {
		s.own(given, 0)
		return usual
	}
	s.JudgedBy = append(s.JudgedBy, fmt.Sprintf("Its %s follows from its %s, so it is only given a %[2]s of %s.", other, given, wordTerm(given, fixed)))
	return value
}

// grantsAll reports whether the last actions all succeed, after the first.
func (s *surveyor) grantsAll(base workloads.Scenario, first, last []workloads.Action) bool {
	ops := s.run(execute.Never, walkOf(base, first, last))[0].Ops
	from := len(ops) - workloads.Scenario{Before: last}.Size()
	return from >= 0 && !slices.ContainsFunc(ops[from:], func(op history.Op) bool { return op.Outcome != history.OK })
}

func (s *surveyor) measureLimit() int64 {
	const few, dearest = 128, 1 << 30
	g := s.Generator()
	count := func(observe execute.Observation, tries int64) (int64, *execute.Run) {
		run := s.run(observe, walkOf(g.Base(), g.Fill(g.Base(), 1, tries)))[0]
		return int64(slices.IndexFunc(run.Ops, func(op history.Op) bool { return op.Outcome != history.OK })), run
	}
	for _, tries := range []int64{few / 8, few} {
		if granted, _ := count(execute.Never, tries); granted >= 0 {
			return granted
		}
	}
	tooDear := func(cost int) bool {
		dear := g.Main(g.Base(), 1)
		dear.Arg = int64(cost)
		return !s.grantsAll(g.Base(), nil, []workloads.Action{dear})
	}
	if g.TakesCost() && !tooDear(few) && tooDear(dearest) {
		return int64(few + sort.Search(dearest-few, func(more int) bool { return tooDear(few + more + 1) }))
	}
	for _, tries := range []int64{8 * few, 48 * few, MostLimit + 1} {
		if granted, _ := count(execute.Never, tries); granted >= 0 {
			return granted
		}
	}
	// Code whose keys have stopped changing will never refuse. Any other may have a higher limit.
	if _, run := count(execute.EveryStep, few); run.ChangedLast() && s.err == nil {
		s.err = s.tooHigh()
	}
	return 0
}

func (s *surveyor) tooHigh() error {
	return fmt.Errorf("%s has no limit of %d or less, and every scenario must reach the limit: lower it, or let the code be given one, as by $limit", s.Candidate, MostLimit)
}

// reopensMidSecond reports whether, once it is used up, it next says yes at a time that no count of whole seconds gives.
func (s *surveyor) reopensMidSecond() bool {
	const oddStart = 37 * time.Millisecond
	if s.Real() {
		return false
	}
	g := s.Generator()
	base := g.Base()
	size := max(base.Limit, 1)
	usedUp := slices.Concat([]workloads.Action{{Wait: oddStart}}, g.Supply(base, 1), g.Fill(base, 1, size))
	opens := Threshold(2*base.Period, func(d time.Duration) bool {
		return s.grantsAll(base, append(slices.Clip(usedUp), workloads.Action{Wait: d}), g.Fill(base, 1+int(size), 1))
	}, base.Period, base.Period/time.Duration(size))
	// A long row of operations takes a few milliseconds by itself.
	onTheSecond := func(d time.Duration) bool { return (d - d.Round(time.Second)).Abs() <= oddStart/2 }
	return opens > 0 && (opens < time.Second/2 || !onTheSecond(opens)) && !onTheSecond(scenario.UntilRound(g.Start.Add(oddStart+opens), time.Second))
}

// measurePeriod finds how long after it is used up the strategy has its whole limit to give again.
func (s *surveyor) measurePeriod() time.Duration {
	g := s.Generator()
	base := g.Base()
	size := max(base.Limit, 1)
	expiry := s.firstExpiry(walkOf(base, g.Fill(base, 1, 1)))
	if s.Real() {
		return expiry
	}
	before := g.Supply(base, 1)
	// Time passes during many reads of TIME, and counts towards the wait.
	filling := s.run(execute.Never, walkOf(base, before, g.Fill(base, 1, size)))[0].Passed
	waitFor := func(d time.Duration) []workloads.Action { return []workloads.Action{{Wait: max(d-filling, 0)}} }
	// A bucket says yes to one long before it has refilled, so all must be granted.
	admits := func(d time.Duration) bool {
		first := 1 + len(before)
		return s.grantsAll(base, slices.Concat(before, g.Fill(base, first, size), waitFor(d)), g.Fill(base, first+int(size), size))
	}
	// The first period may be cut short by the clock's next second, minute, hour or day.
	guesses := []time.Duration{expiry}
	for _, unit := range []time.Duration{time.Minute, time.Hour, time.Second, 24 * time.Hour} {
		guesses = append(guesses, scenario.UntilRound(g.Start, unit))
	}
	opens := Threshold(s.Horizon()/2, admits, guesses...)
	// The clock starts in mid-second, so an expiry after whole seconds does not follow it, and the next period starts afresh too.
	if opens == 0 || opens == expiry && opens%time.Second == 0 {
		return opens
	}
	// The second starts right at the end of the first.
	if !admits(opens) {
		opens += time.Millisecond
	}
	before = slices.Concat(before, g.Fill(base, 1, size), waitFor(opens))
	return Threshold(s.Horizon()/2, admits, expiry)
}

// measureClockOffset finds windows that follow the clock of another time zone, or a week that starts on another day than the Unix epoch's.
func (s *surveyor) measureClockOffset() {
	const zones, near = 15 * time.Minute, 50 * time.Millisecond
	g := s.Generator()
	base := g.Base()
	if !s.workload().Has(history.Window) || s.Real() || !s.CallerClock && !s.ServerClock {
		return
	}
	base.Period = cmp.Or(s.Candidate.Own.Window, 24*time.Hour)
	grants := func(d time.Duration, tries int64) bool {
		return s.grantsAll(base, append(g.Fill(base, 1, base.Limit), workloads.Action{Wait: d}), g.Fill(base, 2, tries))
	}
	// Such a window ends on a quarter of an hour. The clock starts on none, so one that opens at the first hit does not.
	quarter := func(n int) time.Duration { return scenario.UntilRound(g.Start, zones) + time.Duration(n)*zones }
	last := int(base.Period/zones) - 1
	if last < 1 || !grants(quarter(last)+near, base.Limit) {
		return
	}
	opens := quarter(sort.Search(last, func(n int) bool { return grants(quarter(n)+near, base.Limit) }))
	offset := scenario.UntilRound(g.Start.Add(opens), base.Period) % base.Period
	if offset == 0 || grants(opens-near, 1) {
		return
	}
	s.change(func(p *client.Profile) { p.ClockOffset = offset })
	s.JudgedBy = append(s.JudgedBy, fmt.Sprintf("It counts its windows by a clock that is %s ahead of Unix time, as measured.", workloads.Brief(offset)))
}

// measureRenewal finds the lease that a renewal gives, where the strategy's own differs from that of a first acquire.
// One that is far off is left to fail, since it is more likely in the wrong unit than meant.
func (s *surveyor) measureRenewal() {
	const furthest = 20
	g := s.Generator()
	base := g.Base()
	renew, has := g.Renewal(base, 1)
	if !has || s.Real() || s.Candidate.Own.Lease == 0 || s.Candidate.Strategy.Terms.Lease > 0 {
		return
	}
	size := max(base.Limit, 1)
	lease := s.Candidate.Own.Lease
	// after is how long the hold lasts from a renewal that comes after a pause.
	after := func(pause time.Duration) time.Duration {
		return Threshold(furthest*lease, func(d time.Duration) bool {
			return s.grantsAll(base, []workloads.Action{g.Main(base, 1), {Wait: pause}, renew, {Wait: d}}, g.Fill(base, 2, size))
		}, lease)
	}
	// What depends on the time left is no lease: it adds to the old one, or does nothing.
	renewal := after(0)
	if renewal == lease || renewal < lease/furthest || after((lease/2).Truncate(time.Millisecond)) != renewal {
		return
	}
	s.change(func(p *client.Profile) { p.Renewal = renewal })
	s.JudgedBy = append(s.JudgedBy, fmt.Sprintf("A renewal gives a lease of %s, as measured.", workloads.Brief(renewal)))
}

// firstExpiry is the shortest life of the keys that a walk leaves, or 0 if none expires. It is a good first guess.
func (s *surveyor) firstExpiry(walk workloads.Scenario) (shortest time.Duration) {
	walk.Before = append(walk.Before, workloads.Action{Wait: time.Millisecond})
	run := s.run(execute.AfterWaits, walk)[0]
	for _, entry := range run.FinalState() {
		life := time.UnixMilli(entry.Deadline).Sub(run.Start)
		if s.Real() {
			life = life.Truncate(100 * time.Millisecond)
		}
		if entry.Deadline != clock.NoExpiry && (shortest == 0 || life < shortest) {
			shortest = life
		}
	}
	return shortest
}
