package harness

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/results"
)

// withPeers opens a session on each of the other servers for as long as work takes.
func (s *session) withPeers(ctx context.Context, work func() error) error {
	opened := len(s.peers)
	if opened == len(s.OtherServers) {
		return work()
	}
	peer := &session{Config: s.Config}
	peer.Server, peer.OtherServers = s.OtherServers[opened], nil
	_, err := peer.within(ctx, func(ctx context.Context) error {
		peer.site.FilePrefix = fmt.Sprintf("server%d-", opened+2)
		s.peers = append(s.peers, peer)
		return s.withPeers(ctx, work)
	})
	return err
}

// sessions has one for each server, in the order in which they were given.
func (s *session) sessions() []*session { return append([]*session{s}, s.peers...) }

// describeServers adds to the run what the other servers are, and what the survey found on them.
func (s *session) describeServers() {
	if len(s.peers) == 0 {
		return
	}
	s.run.Servers = []results.Server{s.run.Server}
	for _, peer := range s.peers {
		peer.begin()
		s.run.Servers = append(s.run.Servers, peer.run.Server)
		s.run.Caveats = lo.Union(s.run.Caveats, peer.run.Caveats)
		for i, theirs := range peer.run.Strategies {
			ours := &s.run.Strategies[i]
			ours.JudgedBy = lo.Union(ours.JudgedBy, theirs.JudgedBy)
			ours.Danger = cmp.Or(ours.Danger, theirs.Danger)
			// A server that skips a strategy has not found out all that can be checked of it.
			ours.NotChecked = lo.Intersect(ours.NotChecked, theirs.NotChecked)
		}
	}
}

// exploreEverywhere explores on each server. For each strategy and hazard, the worst verdict stands.
func (s *session) exploreEverywhere(ctx context.Context) error {
	defer func(start time.Time) { s.run.Time.Exploring = time.Since(start) }(time.Now())
	err := s.explore(ctx)
	for i := range s.run.Explorations {
		s.run.Explorations[i].Server = s.run.ServerAt(0)
	}
	for i, peer := range s.peers {
		if err != nil {
			return err
		}
		peer.progress = s.progress
		err = peer.explore(ctx)
		s.progress = peer.progress
		s.run.Caveats = lo.Union(s.run.Caveats, peer.run.Caveats)
		for _, found := range peer.run.Explorations {
			found.Server = s.run.ServerAt(i + 1)
			s.keepWorse(found)
		}
	}
	return err
}

func (s *session) keepWorse(found results.Exploration) {
	i := slices.IndexFunc(s.run.Explorations, func(e results.Exploration) bool { return e.Subject == found.Subject })
	if i < 0 {
		s.run.Explorations = append(s.run.Explorations, found)
		return
	}
	kept := &s.run.Explorations[i]
	switch {
	case found.Verdict == checker.Skipped, found.Verdict == kept.Verdict:
		return
	case kept.Verdict == checker.Skipped:
		*kept = found
		return
	case checker.Worst(kept.Verdict, found.Verdict) == found.Verdict:
		*kept = found
	}
	// The servers disagree, so the reader must know which one is meant.
	where := "on " + kept.Server + ", "
	kept.Explanation = where + strings.TrimPrefix(kept.Explanation, where)
}
