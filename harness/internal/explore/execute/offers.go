package execute

import (
	"slices"
	"time"

	"github.com/atombench/atombench/harness/internal/explore/schedule"
	"github.com/atombench/atombench/harness/internal/hazard"
	"github.com/atombench/atombench/history"
)

// This file says what else could have happened at a point of a race.

// Lateness is the ordinary delay between a client's reading of the clock and the arrival of its command.
const Lateness = 2 * time.Millisecond

// timed reports whether time has been seen to matter so far.
func (s *session) timed() bool { return s.Expires || s.CallerClock || s.clock.Read }

// appendStrikes adds the hazards that could have struck the step just made, had none struck before.
func (s *session) appendStrikes(moves []schedule.Move, a *actor, place hazard.Place, stalled bool) []schedule.Move {
	const usual = 7
	moves = slices.Grow(moves, usual)
	for _, h := range hazard.All() {
		// A repeat comes within the longest delay, and no stall stretches that. A resend repeats nothing from before the stall.
		repeatsAll := h.Name == history.LostReply || h.Delays && s.Candidate.SeesCuts()
		if h.Matters == nil || !h.Matters(place) || repeatsAll && stalled {
			continue
		}
		moves = append(moves, schedule.Move{Client: a.id, Hazard: h.Name})
		if delay := min(hazard.LongestDelay, s.timeLeft()); h.Delays && s.timed() && !s.Real() && delay > 0 && !s.anyoneLate() {
			moves = append(moves, schedule.Move{Client: a.id, Hazard: h.Name, By: delay})
		}
	}
	return moves
}

// clockStrikes lists what could have come between the client's reading of the clock and its next command.
func (s *session) clockStrikes(a *actor, firstCommand bool) []schedule.Move {
	period := s.Candidate.Workload.PeriodOf(s.Terms)
	moves := []schedule.Move{{Kind: schedule.Late, Client: a.id, Hazard: history.Contention, By: Lateness}}
	for _, skew := range hazard.Skews(period) {
		moves = append(moves, schedule.Move{Client: a.id, Hazard: history.ClockSkew, By: skew})
	}
	// To the server, a first command that is long in coming looks just like a clock that is behind.
	charged := history.Expiry
	if firstCommand {
		charged = history.ClockSkew
	}
	for _, length := range s.stallLengths() {
		moves = append(moves, schedule.Move{Kind: schedule.Late, Client: a.id, Hazard: charged, By: length})
	}
	return moves
}

// anyoneLate reports whether a client has read the clock and sent nothing yet, so that a stall would be charged to clock-skew.
func (s *session) anyoneLate() bool {
	return slices.ContainsFunc(s.racers, func(a *actor) bool { return a.busy && a.readClock && a.sent == 0 })
}

// stalls lists the time that could pass before the next step.
func (s *session) stalls(last *actor) (moves []schedule.Move) {
	if !s.timed() || s.anyoneLate() {
		return nil
	}
	stall := schedule.Move{Kind: schedule.Stall, Hazard: history.Expiry}
	if i := slices.IndexFunc(s.racers, func(a *actor) bool { return a.busy }); i >= 0 && (last == nil || !last.busy) {
		last = s.racers[i]
	}
	// Time that passes while nobody is in the middle of anything is the business of scenarios that wait.
	if last == nil || !last.hasWork() {
		return nil
	}
	stall.Client = last.id
	for _, stall.By = range s.stallLengths() {
		moves = append(moves, stall)
	}
	return moves
}

// stallLengths lists the lengths of stall that could make a difference just now:
// past each of the nearest deadlines and the last, and for part or all of a lease or window.
func (s *session) stallLengths() (lengths []time.Duration) {
	const nearest = 3
	if slices.ContainsFunc(s.racers, func(a *actor) bool { return a.repeating }) {
		return nil
	}
	w, params := s.Candidate.Workload, s.Params()
	period, past := w.PeriodOf(s.Terms), time.Millisecond
	if s.Real() {
		past = params.Early
	}
	for i, deadline := range s.clock.Deadlines {
		if i < nearest || i == len(s.clock.Deadlines)-1 {
			lengths = append(lengths, time.UnixMilli(deadline).Sub(s.clock.Now())+past)
		}
	}
	reads := s.CallerClock || s.clock.Read
	if reads || w.Timed() {
		lengths = append(lengths, period/2)
	}
	if reads || s.Real() && s.Candidate.SeesCuts() {
		lengths = append(lengths, period+params.Late)
	}
	return slices.DeleteFunc(lengths, func(length time.Duration) bool {
		tooLong := length > s.timeLeft()
		if tooLong && s.Real() && s.Candidate.Own.Retention == 0 && length > s.Horizon() {
			s.Beyond = "an expiry that is too far off to wait for"
		}
		return tooLong || length <= 0
	})
}
