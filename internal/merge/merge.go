// Package merge joins the shards of one run.
package merge

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/results"
)

// Part is one shard's run, as Shards takes it.
type Part struct {
	*results.Run
	// Name is what errors call it.
	Name string
	// Folder is where its files are, relative to the merged run's folder and with forward slashes.
	Folder string
}

// Shards joins all the shards of one run. Histograms and counts add up exactly,
// goodput adds, and the worst verdict stands.
func Shards(parts []Part) (*results.Run, error) {
	parts, err := inShardOrder(parts)
	if err != nil {
		return nil, err
	}
	merged := *parts[0].Run
	merged.Shard, merged.Merged, merged.Stopped = nil, len(parts), ""
	merged.Strategies = slices.Clone(merged.Strategies)
	merged.Command = WithoutFlags(merged.Command, "--shard", "--out", "--start-at")
	var cells []results.Cell
	var explorations []results.Exploration
	for _, part := range parts {
		if part.Stopped != "" && merged.Stopped == "" {
			merged.Stopped = fmt.Sprintf("shard %d: %s", part.Shard.Index, part.Stopped)
		}
		if part.StartedAt.Before(merged.StartedAt) {
			merged.StartedAt = part.StartedAt
		}
		merged.Time = results.Time{Total: max(merged.Time.Total, part.Time.Total), Checking: max(merged.Time.Checking, part.Time.Checking), Exploring: max(merged.Time.Exploring, part.Time.Exploring)}
		merged.ShardsApart = merged.ShardsApart || slices.ContainsFunc(parts, func(other Part) bool {
			return other.StartedAt.After(part.StartedAt.Add(part.Time.Total))
		})
		merged.Strict, merged.Caveats = merged.Strict || part.Strict, lo.Union(merged.Caveats, part.Caveats)
		for i, s := range merged.Strategies {
			merged.Strategies[i].JudgedBy = lo.Union(s.JudgedBy, part.Strategy(results.Subject{Workload: s.Workload, Strategy: s.Name}).JudgedBy)
		}
		merged.Bounds = cmp.Or(merged.Bounds, part.Bounds)
		cells = append(cells, lo.Map(part.Cells, part.relocateCell)...)
		explorations = append(explorations, lo.Map(part.Explorations, part.relocateExploration)...)
	}
	merged.Cells, merged.Explorations = nil, nil
	for _, shards := range lo.PartitionBy(cells, func(c results.Cell) results.CellKey { return c.Key() }) {
		cell, err := mergeCells(shards, len(parts))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", cell.Name(), err)
		}
		merged.Cells = append(merged.Cells, cell)
	}
	for _, shards := range lo.PartitionBy(explorations, func(e results.Exploration) results.Subject { return e.Subject }) {
		// Every shard that explores walks the same schedules, so nothing adds up.
		worse := func(a, b results.Exploration) bool { return checker.Worst(a.Verdict, b.Verdict) != b.Verdict }
		merged.Explorations = append(merged.Explorations, lo.MaxBy(shards, worse))
	}
	analysis.Conclude(&merged)
	return &merged, nil
}

// Check says why Shards would refuse the parts, whose folders need not be known yet.
func Check(parts []Part) error {
	_, err := inShardOrder(parts)
	return err
}

// inShardOrder requires each shard of one run exactly once.
func inShardOrder(parts []Part) ([]Part, error) {
	if len(parts) == 0 {
		return nil, errors.New("no shards to merge")
	}
	byIndex := map[int]Part{}
	for _, part := range parts {
		if part.Shard == nil {
			return nil, fmt.Errorf("%s is not a shard: it was not run with --shard", part.Name)
		}
		if first := parts[0]; part.Shard.Count != first.Shard.Count {
			return nil, fmt.Errorf("%s is one of %d shards, but %s is one of %d", first.Name, first.Shard.Count, part.Name, part.Shard.Count)
		}
		if other, repeated := byIndex[part.Shard.Index]; repeated {
			return nil, fmt.Errorf("shard %d/%d is repeated: %s and %s", part.Shard.Index, part.Shard.Count, other.Name, part.Name)
		}
		byIndex[part.Shard.Index] = part
	}
	count := parts[0].Shard.Count
	ordered := make([]Part, len(parts))
	for i := range count {
		part, found := byIndex[i]
		if !found {
			return nil, fmt.Errorf("shard %d/%d is missing: got %d of the %d shards", i, count, len(parts), count)
		}
		ordered[i] = part
		for _, earlier := range ordered[:i] {
			if err := earlier.matches(part); err != nil {
				return nil, fmt.Errorf("%s and %s are not shards of one run: %w", earlier.Name, part.Name, err)
			}
			// Only a shard that stopped can lack a cell, so one that did not speaks for the rest.
			if earlier.Stopped == "" {
				break
			}
		}
	}
	return ordered, nil
}

// matches says how two shards differ in what they ran. Seeds and machines may differ.
func (p Part) matches(other Part) error {
	switch {
	case p.Version != other.Version:
		return fmt.Errorf("they were made by atombench %s and %s", p.Version, other.Version)
	case p.Server != other.Server:
		return fmt.Errorf("they ran on different servers (%s and %s)", p.ServerLabel(), other.ServerLabel())
	}
	for _, pair := range [][2]Part{{p, other}, {other, p}} {
		if err := pair[0].within(pair[1]); err != nil {
			return err
		}
	}
	for _, s := range p.Strategies {
		t, found := lo.Find(other.Strategies, func(t results.Strategy) bool { return s.Workload == t.Workload && s.Name == t.Name })
		if found && (!slices.Equal(s.Code, t.Code) || !slices.Equal(s.Claims, t.Claims)) {
			return fmt.Errorf("the code or the claims of %s/%s differ", s.Workload, s.Name)
		}
	}
	return nil
}

// within requires that other ran all of p's cells, as often, unless it was stopped before it could.
func (p Part) within(other Part) error {
	others := other.CellsByKey()
	for i := range p.Cells {
		cell := &p.Cells[i]
		switch match := others[cell.Key()]; {
		case match == nil:
			if difference := other.SettingDifference(cell); difference != "" && (other.Stopped == "" || p.Stopped != "") {
				return fmt.Errorf("%s ran with %s", cell.Name(), difference)
			} else if other.Stopped == "" {
				return fmt.Errorf("%s has no measurement of %s under %s", other.Name, cell.Name(), cell.Hazard)
			}
		case cell.SizeDifference(match) != "":
			return fmt.Errorf("%s ran with %s", cell.Name(), cell.SizeDifference(match))
		case cell.Verdict == checker.Pass && match.Verdict == checker.Pass && other.Stopped == "" && len(match.Repeats) < len(cell.Repeats):
			return fmt.Errorf("%s has %d repeats in one and %d in the other", cell.Name(), len(cell.Repeats), len(match.Repeats))
		}
	}
	return nil
}

func (p Part) relocateCell(cell results.Cell, _ int) results.Cell {
	cell.Histories = lo.Map(cell.Histories, func(file string, _ int) string { return path.Join(p.Folder, file) })
	return cell
}

func (p Part) relocateExploration(e results.Exploration, _ int) results.Exploration {
	if e.Transcript != nil {
		e.Transcript = new(*e.Transcript)
		e.Transcript.Folder = p.Folder
	}
	return e
}

// WithoutFlags drops flags with their values, in either spelling.
func WithoutFlags(command []string, flags ...string) []string {
	var kept []string
	for i := 0; i < len(command); i++ {
		name, _, joined := strings.Cut(command[i], "=")
		if !slices.Contains(flags, name) {
			kept = append(kept, command[i])
		} else if !joined {
			i++
		}
	}
	return kept
}
