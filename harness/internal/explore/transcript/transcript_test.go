package transcript

import (
	"strings"
	"testing"
	"time"

	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/harness/internal/clock"
	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/wire"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/workloads"
)

const key = "run:{x1}"

// script writes the events of a lock's run by hand.
type script struct{ execute.Run }

func (s *script) call(client int, kind history.Kind) {
	op := history.Op{Kind: kind, Arg: 60_000}
	s.Events = append(s.Events, execute.Event{Kind: results.Called, Client: client, Op: op, Token: strings.Repeat(string(rune('a'+client)), 8)})
}

// send leaves the key with that content, or missing.
func (s *script) send(client int, name string, reply any, content string) {
	state := execute.State{}
	if content != "" {
		state = append(state, execute.Entry{Key: key, Content: content, Deadline: clock.NoExpiry})
	}
	s.Events = append(s.Events, execute.Event{Kind: results.Sent, Client: client, Commands: []wire.Command{{Name: name, Args: []any{key}}}, Reply: reply, State: state})
}

func (s *script) answer(client int, kind history.Kind) {
	s.Events = append(s.Events, execute.Event{Kind: results.Returned, Client: client, Op: history.Op{Kind: kind, Arg: 60_000, Outcome: history.OK}})
}

func (s *script) acquire(client int, content string) {
	s.call(client, workloads.LockAcquire)
	s.send(client, "SET", "OK", content)
	s.answer(client, workloads.LockAcquire)
}

func (s *script) story() *Story {
	lock, _ := workloads.Find("lock")
	s.Key = key
	return New(&client.Candidate{Workload: lock}, &s.Run, "namespace")
}

func TestTheLateWriteIsMarkedWithWhatHadChanged(t *testing.T) {
	var s script
	s.acquire(1, "one")
	s.call(1, workloads.LockRelease)
	s.send(1, "GET", []byte("one"), "one")
	s.Events = append(s.Events, execute.Event{Kind: results.Struck, Client: 1, Hazard: history.Expiry, By: time.Minute + time.Millisecond, State: execute.State{}})
	s.Passed = time.Minute
	s.acquire(2, "two")
	s.send(1, "DEL", int64(1), "")
	s.answer(1, workloads.LockRelease)
	s.acquire(3, "three")

	story := s.story()
	cause := story.Diagnose()
	for _, want := range []string{"Between client 1's GET and its DEL", "the lease ended", "client 2's SET"} {
		if !strings.Contains(cause.Text, want) || cause.OneAtATime {
			t.Errorf("no %q in %+v", want, cause)
		}
	}
	events := story.Transcript(cause.Harmful).Events
	if harmful := events[cause.Harmful]; !harmful.Harmful || harmful.Text != "DEL {key}" || harmful.Change != "{key}: two → missing" {
		t.Errorf("marked %+v", harmful)
	}
	if stall := events[5].Text; stall != "stalls past its lease (just over 1m)" {
		t.Errorf("the stall reads %q", stall)
	}
}

func TestALongRowIsFoldedAndNeedsNoRace(t *testing.T) {
	var s script
	for range 50 {
		s.acquire(1, "one")
	}
	story := s.story()
	cause := story.Diagnose()
	events := story.Transcript(cause.Harmful).Events
	if len(events) != 10 || events[3].Text != "47 more like it" || !events[8].Harmful || !cause.OneAtATime {
		t.Errorf("%+v\n%+v", cause, events)
	}
}
