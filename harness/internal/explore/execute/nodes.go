package execute

import (
	"fmt"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/harness/internal/clock"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/wire"
	"github.com/atombench/atombench/results"
)

// This file is for runs with several independent nodes. Many schedules share those, so what
// a hazard does to a node is done only to the schedule's own keys and connections.

// onNode does work with a connection to a node.
func (s *session) onNode(node int, work func(wire.Transport) error) {
	_ = s.onServer(func() error {
		if node == 0 {
			return work(s.shared)
		}
		transport := s.pool.borrow(node)
		defer s.pool.giveBack(node, transport)
		return work(transport)
	})
}

// onOtherNodes does work on each node but the first, if the strategy has used any.
func (s *session) onOtherNodes(work func(node int, transport wire.Transport) error) {
	for node := 1; s.SpansNodes && node < s.pool.Site.Server.Nodes() && !s.halted(); node++ {
		s.onNode(node, func(transport wire.Transport) error { return work(node, transport) })
	}
}

// observeOtherNodes lists their keys, under names that say where they are.
func (s *session) observeOtherNodes() (all State) {
	s.onOtherNodes(func(node int, transport wire.Transport) error {
		state, err := observe(s.clock, wire.NewConn(transport, nil))
		for _, entry := range state {
			entry.Key += fmt.Sprint(" on node ", node+1)
			all = append(all, entry)
		}
		return err
	})
	return all
}

// dropKeys deletes the schedule's keys from a node: all, or those that have an expiry.
func (s *session) dropKeys(transport wire.Transport, onlyExpiring bool) error {
	conn := wire.NewConn(transport, nil)
	deadlines, err := s.clock.DeadlinesOf(conn, s.clock.Keys)
	var keys redis.Args
	for i, deadline := range deadlines {
		if deadline != clock.Missing && (deadline != clock.NoExpiry || !onlyExpiring) {
			keys = append(keys, s.clock.Keys[i])
		}
	}
	if err == nil && len(keys) > 0 {
		_, err = conn.Do("DEL", keys...)
	}
	return err
}

// StrikeNode does the hazard to the node that the flush is for.
func (f *flush) StrikeNode(name history.Hazard) {
	s, node := f.link.actor.session, f.link.node
	// No client was cut off, so none has a lease to be waited out.
	s.cutOff = false
	if name == history.NodeCut {
		s.NodeIsCut, s.cutNode = true, node
	} else {
		s.onNode(node, func(transport wire.Transport) error { return s.dropKeys(transport, name == history.NodeExpiry) })
	}
	s.log(Event{Kind: results.Struck, Hazard: name, Node: node + 1})
}

// shownNode numbers a link's node for a transcript, or is 0 where there is only one in use.
func (l *link) shownNode() int {
	if !l.actor.session.SpansNodes {
		return 0
	}
	return l.node + 1
}
