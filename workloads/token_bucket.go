package workloads

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

// wholeTokens is the variant whose tokens arrive on a beat that goes on while the bucket is full.
const wholeTokens history.Variant = "whole_tokens"

func tokenBucket() *Workload {
	return &Workload{
		Name:    "token-bucket",
		Summary: "a rate limiter: a bucket of limit tokens that refills evenly in one window, and a cost for each hit",
		Unit:    "decisions",
		Ops:     []OpSpec{{Name: "hit", Arg: Cost, Decides: true}, {Name: TTL, Optional: true}},
		Closing: TTL,
		Terms:   []history.Term{history.Limit, history.Window},
		Variants: []Variant{{
			Name: wholeTokens, Says: "It refills in whole tokens on a steady beat, so the first after a pause may come early.",
		}},
		Resembles: []string{"sliding-window", "fixed-window"},
		Model:     func(rules history.Rules, _ []history.Op) checker.Judge { return newBucketRules(rules).model() },
		Audit:     func(rules history.Rules, ops []history.Op) *checker.Finding { return newBucketRules(rules).audit(ops) },
		Traffic:   bucketTraffic,
	}
}

func bucketTraffic(c Client, p Params) {
	const dearOneIn, dearest = 8, 4
	cost := int64(1)
	if !p.Variants.Has(StepsOfOne) && c.Rand().IntN(dearOneIn) == 0 {
		cost += c.Rand().Int64N(dearest)
	}
	if c.Do(c.Pick(), LimiterHit, cost).Answered() {
		c.Score()
	}
}

type bucketRules struct {
	history.Rules
	// shortest and longest are the time that one token takes, rounded down and up to a nanosecond.
	shortest, longest int64
	// early and late are the slack, and tolerance the part of it that the clock accounts for.
	early, late, tolerance int64
	callerClock            bool
}

func newBucketRules(rules history.Rules) *bucketRules {
	// A beat brings a token nearly a whole turn early. On an exact clock, that must not add one within a millisecond.
	const justOverExactTolerance = 550 * time.Microsecond
	slack, window := slackOf(rules), int64(rules.Window)
	r := &bucketRules{
		Rules: rules, shortest: window / rules.Limit, longest: (window-1)/rules.Limit + 1,
		early: int64(slack.early), late: int64(slack.late), tolerance: int64(cmp.Or(rules.Tolerance, usualTolerance)),
		callerClock: rules.Variants.Has(CallerClock),
	}
	if rules.Variants.Has(wholeTokens) {
		r.early += max(r.longest-int64(justOverExactTolerance), 0)
	}
	return r
}

// bucket lies somewhere between two refills: as if each hit had been admitted at its call, and at its return.
type bucket struct {
	soonest, latest refill
	// delayed stands in for soonest where a hit may have met a later bucket than its clock says: see isDelayed.
	delayed refill
	// unknown is the cost of the unknown hits since the last answered admission, whose return bounds theirs.
	unknown int64
	// fingerprint stands for the refills' pauses in a canonical state.
	fingerprint [3]uint64
}

func (r *bucketRules) model() *checker.Model[bucket] {
	return &checker.Model[bucket]{
		Init: bucket{soonest: neverTaken, latest: neverTaken, delayed: neverTaken},
		Step: r.step,
		Canonical: func(s bucket) bucket {
			s.fingerprint = [3]uint64{s.soonest.pauses.identity(), s.latest.pauses.identity(), s.delayed.pauses.identity()}
			s.soonest.pauses, s.latest.pauses, s.delayed.pauses = nil, nil, nil
			return s
		},
		Explain:         r.explain,
		Observes:        isTTL,
		Enables:         admitsMore,
		Interchangeable: func(op *history.Op) bool { return op.Outcome == history.Unknown },
	}
}

func (r *bucketRules) step(s bucket, op *history.Op, _ int) (bucket, bool) {
	switch {
	case isTTL(op):
		return s, true
	case op.Outcome == history.Refused:
		return s, r.mayLack(s, op)
	case op.Arg > r.Limit:
		return s, false
	case op.Outcome == history.Unknown:
		s.soonest = s.soonest.with(max(op.Call, s.soonest.fullAt), op.Arg*r.shortest)
		s.unknown = min(s.unknown+op.Arg, r.Limit)
		return s, true
	}
	taken := &s.soonest
	if r.isDelayed(op) {
		taken = &s.delayed
	}
	*taken = taken.with(op.Call, op.Arg*r.shortest)
	s.latest, s.unknown = s.latest.with(later(op.Return, r.late), (s.unknown+op.Arg)*r.longest), 0
	return s, taken.fullAt-r.Limit*r.shortest <= later(op.Return, r.early)
}

// isDelayed reports whether a hit on its caller's clock took so long that the key may have expired
// meanwhile. It would then start a full bucket in the past, so such hits are only held against each other.
func (r *bucketRules) isDelayed(op *history.Op) bool {
	return r.callerClock && op.Return-op.Call >= int64(r.Window/2)
}

// mayLack reports whether the bucket may have had too few tokens for a hit.
func (r *bucketRules) mayLack(s bucket, op *history.Op) bool {
	if op.Arg > r.Limit {
		return true
	}
	// GCRA measures from the hit's own reading of the clock to when the bucket is full, even if another hit has overtaken it.
	untilFull := s.latest.fullAt - op.Call
	if !r.callerClock {
		untilFull -= r.late + r.tolerance
	} else if s.unknown > 0 {
		untilFull = max(untilFull, op.Return-op.Call)
	}
	spare := (r.Limit - op.Arg - s.unknown) * r.longest
	return untilFull > spare || s.latest.owed(op.Call) > spare
}

func (r *bucketRules) explain(s bucket, op *history.Op) (harm, sentence string) {
	tokens := func(owed, each int64) string {
		left := max(float64(r.Limit)-float64(owed)/float64(max(each, 1)), 0)
		return fmt.Sprintf("%s of its %d tokens", strconv.FormatFloat(math.Round(left*1000)/1000, 'f', -1, 64), r.Limit)
	}
	if op.Outcome == history.Refused {
		return turnedAway, fmt.Sprintf("client %d was refused a hit that costs %d while the bucket had at least %s",
			op.Client, op.Arg, tokens(s.latest.owed(op.Call), r.longest))
	}
	owed := s.soonest.owed(op.Return)
	if r.isDelayed(op) {
		owed = s.delayed.owed(op.Return)
	}
	return overLimit, fmt.Sprintf("client %d was admitted at a cost of %d while the bucket had at most %s", op.Client, op.Arg, tokens(owed, r.shortest))
}

func (r *bucketRules) audit(ops []history.Op) *checker.Finding {
	if finding := auditAdmissions(r.model(), pick(ops, isAdmitted)); finding != nil {
		return finding
	}
	if finding := r.auditRefusals(ops); finding != nil {
		return finding
	}
	tooDear := func(op *history.Op) bool { return op.Arg > r.Limit }
	return stuckAudit{asks: LimiterHit, ttl: LimiterTTL, period: r.Window, what: "window", excused: tooDear}.find(r.Rules, ops)
}

// auditRefusals finds the refusals that even every hit called before their return does not explain.
func (r *bucketRules) auditRefusals(ops []history.Op) (finding *checker.Finding) {
	hits := pick(ops, func(op *history.Op) bool { return op.Kind == LimiterHit && mayHaveApplied(op) && op.Arg <= r.Limit })
	s, called := bucket{latest: neverTaken}, 0
	for _, op := range byReturn(pick(ops, func(op *history.Op) bool { return op.Kind == LimiterHit && op.Outcome == history.Refused })) {
		for ; called < len(hits) && hits[called].Call <= op.Return; called++ {
			if hit := hits[called]; hit.Outcome == history.Unknown {
				s.unknown = min(s.unknown+hit.Arg, r.Limit)
			} else {
				s.latest = s.latest.with(later(hit.Return, r.late), hit.Arg*r.longest)
			}
		}
		if r.mayLack(s, op) {
			continue
		}
		if finding == nil {
			finding = &checker.Finding{Evidence: lastFew(hits[:called], op), Damage: []checker.Damage{{What: "hits turned away"}}}
			finding.Harm, finding.Sentence = r.explain(s, op)
		}
		finding.Damage[0].Count++
	}
	return finding
}
