package workloads

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
)

// jobOf names the job that an operation is known to be about.
func jobOf(op *history.Op) (job int64, known bool) {
	switch {
	case op.Outcome == history.Failed || op.Kind == QueueReap:
		return 0, false
	case op.Kind == QueueClaim:
		return op.Value, op.Outcome == history.OK
	}
	return op.Arg, true
}

// livesOf gives each job's operations: its push, its claims and then its acks, each in order of call.
func livesOf(ops []history.Op) (lives [][]history.Op) {
	// The first pass counts, so that all lives can share one array.
	places, placeOf := make(map[int64]int32, len(ops)/3), make([]int32, len(ops))
	var sizes []int32
	for i := range ops {
		job, known := jobOf(&ops[i])
		if !known {
			placeOf[i] = -1
			continue
		}
		place, seen := places[job]
		if !seen {
			place = int32(len(sizes))
			sizes = append(sizes, 0)
			places[job] = place
		}
		placeOf[i] = place
		sizes[place]++
	}
	room := make([]history.Op, len(ops))
	lives = make([][]history.Op, len(sizes))
	for place, size := range sizes {
		lives[place], room = room[:0:size], room[size:]
	}
	for i, place := range placeOf {
		if place >= 0 {
			lives[place] = append(lives[place], ops[i])
		}
	}
	for _, life := range lives {
		slices.SortStableFunc(life, func(a, b history.Op) int { return cmp.Compare(a.Kind, b.Kind) })
	}
	return lives
}

func splitByJob(ops []history.Op) ([][]history.Op, error) {
	lives := livesOf(ops)
	for _, life := range lives {
		if len(life) > 1 && life[1].Kind == QueuePush {
			return nil, fmt.Errorf("job %d is pushed twice: each push needs a number of its own", life[1].Arg)
		}
	}
	return lives, nil
}

// jobState is one job. Whether it is there when it should be is for the audit to say, since a refusal is about all jobs.
type jobState struct {
	pushed, claimed, acked bool
	// perhapsAcked is set after an ack that may have come too late to count, and did not say.
	perhapsAcked bool
	worker       int32
	ending
}

func jobModel(rules history.Rules) *checker.Model[jobState] {
	slack, silent := slackOf(rules), rules.Variants.Has(ackSilent)
	return &checker.Model[jobState]{
		Step: func(s jobState, op *history.Op, _ int) (jobState, bool) {
			inTime := s.claimed && s.worker == op.Client && !s.mayBeOver(op)
			switch {
			case op.Outcome == history.Refused:
				return s, op.Kind == QueuePush || !inTime || s.acked || s.perhapsAcked
			case op.Kind == QueuePush:
				s.pushed = true
			case op.Kind == QueueClaim:
				next := jobState{pushed: true, claimed: true, worker: op.Client, ending: slack.endOf(op, leaseOf(op))}
				return next, s.pushed && !s.acked && (!s.claimed || s.mayBeOver(op))
			case silent && !inTime:
				s.perhapsAcked = true
			default:
				s.acked = true
			}
			return s, true
		},
		Describe: describeJob,
		Explain:  explainJob,
	}
}

func describeJob(s jobState) string {
	switch {
	case s.acked:
		return "job done"
	case s.claimed:
		return fmt.Sprint("job claimed by client ", s.worker)
	case s.pushed:
		return "job waiting"
	}
	return "job not pushed"
}

func explainJob(s jobState, op *history.Op) (harm, sentence string) {
	switch {
	case op.Kind == QueueAck:
		return wrongReply, fmt.Sprintf("client %d's ack of job %d was refused while its lease was live", op.Client, op.Arg)
	case !s.pushed:
		return neverPushed, fmt.Sprintf("client %d was given job %d, which no push had added", op.Client, op.Value)
	case s.acked:
		return givenAfterAck, fmt.Sprintf("client %d was given job %d after its ack had been accepted", op.Client, op.Value)
	}
	return givenTwice, fmt.Sprintf("client %d was given job %d while client %d's lease on it was live", op.Client, op.Value, s.worker)
}
