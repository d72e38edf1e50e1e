package analysis

import (
	"slices"

	"github.com/samber/lo"

	"github.com/atombench/atombench/results"
)

// Servers are groups under the same load, one for each server of the run.
type Servers []*Group

// AcrossServers returns the group together with its like on the other servers.
func (a *Analysis) AcrossServers(g *Group) Servers {
	anywhere := func(s results.Setting) results.Setting {
		s.Server = ""
		return Point(s)
	}
	return lo.Filter(slices.Concat(a.Groups, a.Injected), func(other *Group, _ int) bool {
		return other.Hazard == g.Hazard && anywhere(other.Setting) == anywhere(g.Setting)
	})
}

// Load words the setting that the groups share.
func (s Servers) Load() string {
	shared := *s[0]
	shared.Setting.Server = ""
	return shared.Load()
}

// Entries lists those of each group in turn.
func (s Servers) Entries() []*Entry {
	return lo.FlatMap(s, func(g *Group, _ int) []*Entry { return g.Entries })
}

// Leader is the fastest of the groups' winners, which every ratio is to. It is nil where no rival has slices paired with it.
func (s Servers) Leader() *Entry {
	winners := lo.Compact(lo.Map(s, func(g *Group, _ int) *Entry { return g.Winner() }))
	leader := lo.MaxBy(winners, func(a, b *Entry) bool {
		ratio, _ := Relative(a.Cell, b.Cell)
		return ratio > 1
	})
	paired := func(e *Entry) bool {
		_, enough := Paired(e.Cell, leader.Cell, SliceGoodput)
		return enough && e != leader
	}
	if leader == nil || !slices.ContainsFunc(s.Entries(), paired) {
		return nil
	}
	return leader
}
