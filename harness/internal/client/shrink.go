package client

import (
	"slices"

	"github.com/atombench/atombench/internal/wire"
)

// AfterDeleting lists the commands to send once so many keys have been deleted. The server may have begun to shrink
// its table of keys, which goes on by a step at each lookup, and these see it through. On Redis 8.8.0,
// a SET IFEQ that comes meanwhile can corrupt the table.
func (s *Site) AfterDeleting(deleted int) []wire.Command {
	// A cluster has a table for each slot, and fresh keys fall in other slots.
	if deleted == 0 || s.Server.Cluster {
		return nil
	}
	const atOnce = 1000
	// A lookup passes up to ten empty buckets or one full one, and a table has about two for each key.
	missing := slices.Repeat([]any{s.Key("missing")}, min(deleted/2+1, atOnce))
	lookups := slices.Repeat([]wire.Command{{Name: "UNLINK", Args: missing}}, deleted/2/atOnce+1)
	// The new size was chosen partway through the deletion. One more starts a second shrinking now, and not at a moment of the server's choosing.
	last := s.Key("last")
	again := []wire.Command{{Name: "SET", Args: []any{last, ""}}, {Name: "UNLINK", Args: []any{last}}}
	return slices.Concat(lookups, again, lookups)
}
