// Command mutate tests the explorer. It makes small mechanical changes to every built-in
// script and every sound example, and expects each mutant to be caught or to be listed,
// with the reason why it is sound, in the folder survivors.
package main

import (
	"context"
	"embed"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness"
	"github.com/atombench/atombench/harness/harnesstest"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/strategies/recipe"
	"github.com/atombench/atombench/workloads"
)

// survivors has a file for each workload. It names the mutants that are rightly not caught, each below a comment with the reason.
//
//go:embed survivors
var survivors embed.FS

func main() {
	every := flag.Int("every", 1, "try only one mutant in so many")
	only := flag.String("only", "", "try only the mutants whose names match this regular expression")
	examples := flag.String("examples", "examples/recipes", "the folder of sound recipes")
	flag.Parse()
	log.SetFlags(0)

	chosen, err := regexp.Compile(*only)
	if err != nil {
		log.Fatal(err)
	}
	all, err := allMutants(*examples)
	if err != nil {
		log.Fatal(err)
	}
	failed := false
	fail := func(problem, name string) {
		fmt.Println(problem + ": " + name)
		failed = true
	}
	sound := listedSurvivors()
	for _, name := range sound {
		if !slices.ContainsFunc(all, func(m mutant) bool { return m.name == name }) {
			fail("listed, but no mutant", name)
		}
	}
	var (
		group errgroup.Group
		mutex sync.Mutex
		fates = map[string]int{}
	)
	group.SetLimit(runtime.NumCPU())
	for i, m := range all {
		// A sound mutant takes the whole search, so a sample leaves those out.
		listed := slices.Contains(sound, m.name)
		if i%*every != 0 || listed && *every > 1 || !chosen.MatchString(m.name) {
			continue
		}
		group.Go(func() error {
			fate, why := try(m.strategy, listed)
			mutex.Lock()
			defer mutex.Unlock()
			fates[fate]++
			switch {
			case fate == survived && !listed:
				fail(survived, m.name)
			case fate != survived && fate != skipped && listed:
				fail("listed as sound, but met "+fate, m.name+"\n  "+why)
			}
			return nil
		})
	}
	_ = group.Wait() // none fails
	fmt.Println(fates)
	if failed {
		os.Exit(1)
	}
}

func listedSurvivors() (names []string) {
	for _, workload := range workloads.Names() {
		listed, _ := survivors.ReadFile("survivors/" + workload + ".txt") // a workload need have none
		for line := range strings.Lines(string(listed)) {
			line = strings.TrimSpace(line)
			if line != "" && !strings.HasPrefix(line, "#") {
				names = append(names, line)
			}
		}
	}
	return names
}

// allMutants changes each line of a workload's scripts once, in the first strategy that has it.
func allMutants(examples string) (all []mutant, err error) {
	var sound []strategies.Strategy
	for _, name := range workloads.Names() {
		sound = append(sound, slices.DeleteFunc(strategies.For(name), func(s strategies.Strategy) bool {
			// Mutants of a strategy that is broken already show nothing, and a function is a script under another name.
			return len(s.Needs) > 0 || s.NeedsReplica || len(s.Scripts) == 0 || !claimsAll(s, history.Essential())
		})...)
	}
	paths, _ := filepath.Glob(filepath.Join(examples, "*.yaml")) // the pattern is well formed
	if len(paths) == 0 {
		return nil, fmt.Errorf("there are no recipes in %s", examples)
	}
	for _, path := range paths {
		s, err := recipe.Load(path)
		if err != nil {
			return nil, err
		}
		sound = append(sound, s)
	}
	seen := map[string]bool{}
	for _, s := range sound {
		for _, m := range mutantsOf(s) {
			if key := s.Workload + m.change; !seen[key] {
				seen[key] = true
				all = append(all, m)
			}
		}
	}
	return all, nil
}

func claimsAll(s strategies.Strategy, hazards []history.Hazard) bool {
	return !slices.ContainsFunc(hazards, func(h history.Hazard) bool { return !slices.Contains(s.Claims, h) })
}

// The fates of a mutant that is not caught.
const (
	survived = "survived"
	skipped  = "skipped"
)

// try explores a mutant as a user's strategy is, under its claims. Most fail at once, so the cheapest
// search goes first, and one that is listed as sound is spared the deepest.
func try(s strategies.Strategy, listed bool) (fate, why string) {
	type search struct {
		hazards []history.Hazard
		depth   int
	}
	searches := []search{{hazards: []history.Hazard{history.Contention}, depth: 1}, {hazards: s.Claims, depth: 1}}
	if !listed {
		searches = append(searches, search{hazards: s.Claims, depth: harnesstest.Config().Explore.Depth})
	}
	var run *results.Run
	for _, next := range searches {
		config := harnesstest.Config(s)
		config.Load = nil
		config.Explore.Hazards, config.Explore.Depth = next.hazards, next.depth
		var err error
		if run, err = harness.Run(context.Background(), config); err != nil {
			return "an error", err.Error()
		}
		switch standing := run.Standing(); {
		case run.Explorations[0].Verdict == checker.Skipped:
			return skipped, ""
		case standing.Verdict == checker.Violation:
			return "a violation", standing.Broken[0]
		case standing.Verdict != checker.Pass && strings.Contains(standing.Undecided[0], "an error that no hazard explains"):
			return "an error", standing.Undecided[0]
		case standing.Verdict != checker.Pass:
			return "no verdict", standing.Undecided[0]
		}
	}
	// Only mutants get these two: the sound strategies leak nothing, and have no result that goes unchecked.
	if slices.ContainsFunc(run.Caveats, func(c results.Caveat) bool { return c.Kind == results.CaveatLeak || c.Kind == results.CaveatUnchecked }) {
		return "a caveat", fmt.Sprint(run.Caveats)
	}
	return survived, ""
}
