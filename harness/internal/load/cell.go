package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/harness/internal/hazard"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/workloads"
)

// A repeat is cut into rounds, so that a long run needs no more memory than a short one.
const (
	roundOps      = 1 << 20
	roundDuration = 2 * time.Second
)

// A short round gets room only for the operations that its time allows, and a few for each client to finish with.
const (
	quickestOp = 250 * time.Nanosecond
	opsEach    = 16
)

// The terms of a strategy's own that load can keep to.
const (
	shortestRetention = 500 * time.Millisecond
	longestOwnPeriod  = 2 * time.Second
)

// Turnover is how long load must last for a strategy's windows to turn over. A long window of its own is not waited for.
func Turnover(e *client.Candidate, terms history.Terms) time.Duration {
	if e.Own.Window > longestOwnPeriod {
		return 0
	}
	return terms.Window * 5 / 2
}

// Cell measures one strategy under one hazard on a stage.
type Cell struct {
	stage     *Stage
	candidate *client.Candidate
	cell      results.Cell
	details   details
	tally     workloads.Tally
	rounds    int
	// repeat and slices are those of the repeat under way, and pace is the speed of the latest one or of the warm-up.
	repeat *sample
	slices []results.Slice
	pace   results.Speed
	// waits has an entry for each client.
	waits     []wait
	unchecked bool
	// ended is set when more rounds would show nothing.
	ended bool
}

// Cell enters a strategy. Any hazard but contention strikes that share of its round trips.
func (s *Stage) Cell(e *client.Candidate, name history.Hazard, hazardRate float64) *Cell {
	c := &Cell{stage: s, candidate: e, cell: results.Cell{Subject: e.Under(name), Setting: s.setting}}
	if name != history.Contention {
		c.cell.HazardRate = hazardRate
	}
	switch {
	case e.Skipped != "":
		c.end(checker.Skipped, e.Skipped)
	case e.Strategy.Stateful && s.shared != nil:
		c.end(checker.Skipped, "keeps state on its connection, so it cannot share one")
	case hazard.Named(name).Private && !s.Site.Server.Private:
		c.end(checker.Skipped, client.PrivateOnly)
	case e.Own.Retention > 0 && e.Own.Retention < shortestRetention:
		c.end(checker.Skipped, "remembers its state for only "+workloads.Brief(e.Own.Retention)+", which a round of load would outlast")
	case name == history.Expiry && e.Workload.PeriodOf(e.Own) > longestOwnPeriod:
		c.end(checker.Skipped, fmt.Sprintf("keeps a %s of its own, of %s, which is too long to stall for", e.Workload.Period(), workloads.Brief(e.Workload.PeriodOf(e.Own))))
	case name == history.Expiry && e.Own.Retention > 0 && e.Own.Retention < 4*s.setting.Lease:
		c.end(checker.Skipped, "remembers its state for only "+workloads.Brief(e.Own.Retention)+", which a stall would outlast")
	default:
		c.details, c.waits = newDetails(e.Workload, s.setting), make([]wait, s.setting.Clients)
	}
	return c
}

func (c *Cell) String() string { return c.candidate.String() }

// Ended reports whether the cell takes no more load.
func (c *Cell) Ended() bool { return c.ended }

func (c *Cell) end(verdict checker.Verdict, why string) {
	c.cell.Result, c.ended = c.cell.Join(checker.Result{Verdict: verdict, Explanation: why}), true
}

// Broken reports whether the load so far has shown a violation.
func (c *Cell) Broken() bool { return c.cell.Verdict == checker.Violation }

func (s *Stage) inRounds(ctx context.Context, e *client.Candidate, left Amount, play playRound) error {
	if err := s.weigh(ctx, e); err != nil {
		return err
	}
	terms := s.terms(e)
	longest := max(roundDuration, 4*s.setting.Hold, 50*s.setting.RTT, Turnover(e, terms))
	for byOps, byTime := left.Ops > 0, left.Duration > 0; ctx.Err() == nil; {
		part := Amount{Ops: min(cmp.Or(left.Ops, roundOps), roundOps)}
		if byTime {
			// Equal parts, so that no round is too short to say anything.
			part.Duration = left.Duration / max(left.Duration/longest, 1)
		}
		// A round's keys must be remembered throughout it.
		if retention := e.Own.Retention; retention > 0 {
			part.Duration = min(cmp.Or(part.Duration, retention), retention/4)
		}
		if part.Duration > 0 {
			part.Ops = min(part.Ops, int(part.Duration/quickestOp)+opsEach*s.setting.Clients)
		}
		r, cut, err := s.withinMemory(ctx, e, part, play)
		if err != nil {
			return err
		}
		if byOps {
			left.Ops -= len(r.timed)
		}
		if cut {
			part.Duration = r.counts.Busy
		}
		left.Duration -= part.Duration
		if byOps && left.Ops <= 0 || byTime && left.Duration <= 0 || len(r.timed) == 0 {
			break
		}
	}
	return ctx.Err()
}

// survive ends the cell, as undecided, if a round of it broke down. Only trouble with the server is returned.
func (c *Cell) survive(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	c.end(checker.Undecided, err.Error())
	// Its connections may be broken.
	c.stage.reconnect()
	if errors.Is(err, client.ErrHung) || errors.Is(err, client.ErrKilledScript) {
		return nil
	}
	return err
}

// play runs and checks a round. With carry, waits go on from the last round and into the next.
func (c *Cell) play(ctx context.Context, part Amount, carry bool) (*round, error) {
	r := c.stage.newRound(c.candidate, c.cell.Hazard, c.cell.HazardRate, part)
	r.behind = c.rounds%2 == 1
	if carry && r.pacer == nil {
		r.waits = c.waits
	}
	if err := r.run(ctx); err != nil {
		return nil, err
	}
	if len(r.timed) == 0 {
		return r, nil
	}
	c.rounds++
	r.addTo(c.repeat)
	c.details.add(r)
	c.tally.Add(r.timed)
	c.cell.Add(r.counts)
	h, err := r.conclude()
	if err != nil {
		return nil, err
	}
	return r, c.check(ctx, r, h)
}

func (c *Cell) check(ctx context.Context, r *round, h *history.History) error {
	defer func(start time.Time) { c.stage.Checking += time.Since(start) }(time.Now())
	// What was timed is checked even after an interrupt.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), c.stage.CheckTimeout)
	defer cancel()
	w := c.candidate.Workload
	result := w.Check(ctx, h, checker.Options{})
	if !w.Serial || len(w.Invariants) > 0 {
		c.cell.CheckedOps += int64(len(r.timed))
	}
	if w.Holds() {
		overrun := w.Overruns(h)
		c.cell.Add(results.Counts{Outlived: overrun.Outlived, Overlapped: overrun.Overlapped})
	}
	if retention := c.candidate.Own.Retention; result.Verdict == checker.Violation && retention > 0 && r.lasted >= retention {
		result = checker.Result{Verdict: checker.Undecided, Explanation: "a round lasted longer than the strategy remembers its state"}
	}
	was, wasCharged := c.cell.Verdict, c.cell.ChargedTo
	if result.Verdict == checker.Violation {
		if err := c.stage.Site.Intact(); err != nil {
			return err
		}
		charged := history.Hazard("")
		// A hazard that the strategy does not claim to survive is explanation enough.
		suspect := c.cell.Hazard == history.Contention || slices.Contains(c.candidate.Strategy.Claims, c.cell.Hazard)
		if suspect && c.cell.Hazard != history.Expiry && w.MayOutlive(h, r.terms.Lease) {
			charged = history.Expiry
		}
		// A round in which no lease ran out outweighs any in which one did.
		if c.cell.Verdict != checker.Violation || c.cell.ChargedTo != "" && charged == "" {
			c.cell.Result, c.cell.ChargedTo = checker.Result{Damage: c.cell.Damage}, charged
		}
	}
	c.cell.Result = c.cell.Join(result)
	// A repeat has many rounds, and one shows what is wrong.
	telling := result.Verdict != checker.Pass && (!c.repeat.shown || c.cell.Verdict != was || c.cell.ChargedTo != wasCharged)
	// With no model, nothing could check a history again.
	if c.stage.Site.Dir == "" || w.Serial || !telling && !c.stage.KeepAll {
		return nil
	}
	c.repeat.shown = true
	name := []string{w.Name, c.cell.Strategy, string(c.cell.Hazard), fmt.Sprint(r.number, ".jsonl.zst")}
	path, err := c.stage.Site.Keep("histories", name, h.WriteFile)
	if err != nil {
		return fmt.Errorf("cannot save a history: %w", err)
	}
	c.cell.Histories = append(c.cell.Histories, path)
	return nil
}

// Result ends the cell's load. It reports false if nothing has come of it.
func (c *Cell) Result() (results.Cell, bool) {
	c.closeRepeat(false, nil)
	c.details.endWaits(c.waits)
	cell := c.cell
	if cell.Ops > 0 {
		cell.Result = cell.Join(c.candidate.Workload.Sufficiency(&c.tally))
		cell.Result = cell.Join(c.candidate.Workload.Coverage(&c.tally))
		if why := c.candidate.Untested; why != "" {
			cell.Result = cell.Join(checker.Result{Verdict: checker.Undecided, Explanation: why})
		}
		c.details.fill(&cell, c.candidate.Workload)
	}
	if cell.Verdict == checker.Pass && cell.Hazard != history.Contention && cell.Injected == 0 {
		cell.Result = checker.Result{Verdict: checker.Undecided, Explanation: "the hazard never struck: run longer, or raise Load.HazardRate"}
	}
	cell.Derive()
	return cell, cell.Verdict != ""
}

// Finish gives a verdict to a cell that had all its repeats and still has none.
func (c *Cell) Finish() {
	if c.cell.Verdict == "" {
		c.end(checker.Undecided, "no operation was done")
	}
}
