package client

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/internal/wire"
	"github.com/atombench/atombench/strategies"
)

// This file works round a fault of Redis 8.6.2 and 8.8.0. While the server shrinks its table of keys, which it
// does a step at a time once seven eighths of it are empty, a SET IFEQ can corrupt the table and crash the server.

// faultyVersions start with the first that has the command. Trying for the fault would set it off.
var faultyVersions = regexp.MustCompile(`^8\.[4-8]\.`)

var conditionalSet = regexp.MustCompile(`(?i)\bSET\b.*\bIFD?(EQ|NE)\b`)

func setsConditionally(s strategies.Strategy) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.Commands)), conditionalSet.MatchString) ||
		slices.ContainsFunc(s.Scripts, func(script strategies.Script) bool { return conditionalSet.MatchString(script.Source) })
}

// avoidShrinking keeps the command off the user's server, whose table others may shrink at any time. It pads a private one.
func (e *Candidate) avoidShrinking(site *Site) error {
	if site.Server.Name == "valkey" || !faultyVersions.MatchString(site.Server.Version) || !setsConditionally(e.Strategy) {
		return nil
	}
	e.Danger = "SET IFEQ can crash Redis " + site.Server.Version
	if site.Server.Private {
		return site.pad()
	}
	why := "needs a private server: " + e.Danger
	if !e.Strategy.BuiltIn {
		return fmt.Errorf("%s %s", e, why)
	}
	e.Skipped = why
	return nil
}

// pad adds keys that stay, so that the table does not empty as locks are released.
func (s *Site) pad() error {
	const padding = 2000
	// A cluster has a table for each slot, which holds too few keys to shrink.
	if s.padded || s.Server.Cluster {
		return nil
	}
	var pairs redis.Args
	for i := range padding {
		pairs = append(pairs, fmt.Sprint(s.Prefix, "padding:", i), "")
	}
	s.padded = true
	s.OtherKeys += padding
	_, err := s.do("MSET", pairs...)
	return err
}

// AfterDeleting lists the commands to send once so many keys have been deleted. They see through any shrinking that this has begun.
func (s *Site) AfterDeleting(deleted int) []wire.Command {
	if deleted == 0 || !s.padded {
		return nil
	}
	// Each lookup is a step, which passes ten empty buckets or one full one. A table has about two for each key.
	lookups := wire.Command{Name: "EXISTS", Args: slices.Repeat([]any{s.Key("missing")}, deleted/2+1)}
	// The new size was chosen partway through the deletion. One more starts a second shrinking now, and not at a moment of the server's choosing.
	last := s.Key("last")
	return []wire.Command{lookups, {Name: "SET", Args: []any{last, ""}}, {Name: "DEL", Args: []any{last}}, lookups}
}
