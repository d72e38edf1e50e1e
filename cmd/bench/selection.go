package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/atombench/atombench/internal/suggest"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/strategies/recipe"
	"github.com/atombench/atombench/workloads"
)

var defaultWorkloads = []string{"lock", "counter", "stock"}

// selectionFlags choose the strategies.
type selectionFlags struct {
	workloads, strategies, recipes, commands []string
	// nodes brings in Redlock.
	nodes int
	// drivers are started from the commands.
	drivers drivers
}

func (f *selectionFlags) register(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringSliceVar(&f.workloads, "workload", nil, "`names` of workloads, or all (default "+strings.Join(defaultWorkloads, ",")+")")
	set.StringSliceVar(&f.strategies, "strategy", nil, "`names` of strategies, such as lua or lock/lua (default every one)")
	set.StringArrayVar(&f.recipes, "recipe", nil, "your own strategy, as a YAML `file`; may be repeated")
	set.StringArrayVar(&f.commands, "driver", nil, "your own library, as the `command` that starts its driver; may be repeated")
	set.IntVar(&f.nodes, "nodes", 0, "start this `many` independent private servers, and add Redlock and the hazards to a node")
	var names []string
	for _, w := range workloads.Names() {
		names = append(names, namesOf(strategies.For(w))...)
	}
	complete(cmd, "workload", append(workloads.Names(), "all"))
	complete(cmd, "strategy", slices.Compact(slices.Sorted(slices.Values(names))))
}

func complete(cmd *cobra.Command, flag string, choices []string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)) // fails only without the flag
}

func namesOf(list []strategies.Strategy) (names []string) {
	for _, s := range list {
		names = append(names, s.Name)
	}
	return names
}

func answersTo(s strategies.Strategy, name string) bool {
	name = strings.TrimSpace(name)
	return strings.EqualFold(s.Name, name) || strings.EqualFold(s.Workload+"/"+s.Name, name)
}

// choose lists the strategies to run. With recipesAlone, built-in ones join recipes only by name.
func (f *selectionFlags) choose(recipesAlone bool) (chosen []strategies.Strategy, err error) {
	var recipes []strategies.Strategy
	for _, path := range f.recipes {
		s, err := recipe.Load(path)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(strategies.For(s.Workload), func(b strategies.Strategy) bool { return answersTo(b, s.Name) }) {
			return nil, fmt.Errorf("%s: %s/%s is the name of a built-in strategy: choose another", path, s.Workload, s.Name)
		}
		recipes = append(recipes, s)
	}
	for _, d := range f.drivers {
		recipes = append(recipes, d.Strategy())
	}
	names, err := f.workloadNames(recipes)
	if err != nil {
		return nil, err
	}
	var builtIn []strategies.Strategy
	for _, name := range names {
		builtIn = append(builtIn, builtIns(name, f.nodes != 0)...)
	}
	switch {
	case len(f.strategies) > 0:
		chosen, err = f.named(builtIn, recipes)
	case recipesAlone && len(recipes) > 0 && slices.ContainsFunc(names, func(name string) bool {
		return !slices.ContainsFunc(recipes, func(s strategies.Strategy) bool { return s.Workload == name })
	}):
		return nil, errors.New("a recipe or driver is explored alone, and --workload names another workload: add --strategy to explore built-in ones too")
	case recipesAlone && len(recipes) > 0:
		chosen = recipes
	default:
		chosen = slices.Concat(builtIn, recipes)
	}
	slices.SortStableFunc(chosen, func(a, b strategies.Strategy) int {
		return slices.Index(names, a.Workload) - slices.Index(names, b.Workload)
	})
	return numbered(chosen), err
}

func (f *selectionFlags) workloadNames(recipes []strategies.Strategy) (names []string, err error) {
	add := func(more ...string) {
		for _, name := range more {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	if f.workloads != nil && len(f.workloads) == 0 || f.strategies != nil && len(f.strategies) == 0 {
		return nil, errors.New("--workload and --strategy cannot be empty")
	}
	for _, name := range f.workloads {
		name = strings.TrimSpace(name)
		if strings.EqualFold(name, "all") {
			add(workloads.Names()...)
			continue
		}
		if slices.ContainsFunc(recipes, func(s strategies.Strategy) bool { return strings.EqualFold(s.Workload, name) }) {
			add(strings.ToLower(name))
			continue
		}
		w, err := workloads.Find(name)
		if err != nil {
			return nil, err
		}
		add(w.Name)
	}
	for _, s := range recipes {
		add(s.Workload)
	}
	if len(f.workloads) > 0 {
		return names, nil
	}
	if len(names) == 0 && f.nodes != 0 {
		add(strategies.Redlock().Workload)
	}
	if len(names) == 0 {
		add(defaultWorkloads...)
	}
	// A strategy that none of these has brings its own workload.
	usual := slices.Clone(names)
	for _, name := range f.strategies {
		owners := workloadsWith(name)
		isRecipe := slices.ContainsFunc(recipes, func(s strategies.Strategy) bool { return answersTo(s, name) })
		if !isRecipe && !slices.ContainsFunc(owners, func(owner string) bool { return slices.Contains(usual, owner) }) {
			add(owners...)
		}
	}
	return names, nil
}

// workloadsWith lists the workloads that have a built-in strategy of this name.
func workloadsWith(strategy string) []string {
	return slices.DeleteFunc(workloads.Names(), func(workload string) bool {
		return !slices.ContainsFunc(strategies.For(workload), func(s strategies.Strategy) bool { return answersTo(s, strategy) })
	})
}

// named picks by --strategy. If that names no recipe, all are kept: one that was given is never passed over in silence.
func (f *selectionFlags) named(builtIn, recipes []strategies.Strategy) (chosen []strategies.Strategy, err error) {
	all := slices.Concat(builtIn, recipes)
	for _, name := range f.strategies {
		matches := slices.DeleteFunc(slices.Clone(all), func(s strategies.Strategy) bool { return !answersTo(s, name) })
		if len(matches) == 0 {
			return nil, unknownStrategy(name, all)
		}
		chosen = append(chosen, matches...)
	}
	if !slices.ContainsFunc(chosen, func(s strategies.Strategy) bool { return s.Foreign() }) {
		chosen = append(chosen, recipes...)
	}
	return chosen, nil
}

// builtIns lists a workload's strategies and, with severalNodes, also the one that needs them.
func builtIns(workload string, severalNodes bool) []strategies.Strategy {
	all := strategies.For(workload)
	if redlock := strategies.Redlock(); severalNodes && redlock.Workload == workload {
		all = append(all, redlock)
	}
	return all
}

func unknownStrategy(name string, among []strategies.Strategy) error {
	if answersTo(strategies.Redlock(), name) {
		return errors.New("the strategy redlock needs --nodes, such as --nodes 3, and the workload lock")
	}
	if owners := workloadsWith(name); len(owners) > 0 {
		return fmt.Errorf("the strategy %q is for %s, which --workload leaves out", name, strings.Join(owners, " and "))
	}
	var known []string
	for _, s := range among {
		if strings.Contains(name, "/") {
			s.Name = s.Workload + "/" + s.Name
		}
		if !slices.Contains(known, s.Name) {
			known = append(known, s.Name)
		}
	}
	return suggest.Unknown("strategy", name, known)
}

// numbered tells apart a strategy that is entered twice, which shows how large the noise is.
func numbered(list []strategies.Strategy) []strategies.Strategy {
	entries := map[[2]string]int{}
	for i, s := range list {
		key := [2]string{s.Workload, s.Name}
		entries[key]++
		if entries[key] > 1 {
			list[i].Name = fmt.Sprintf("%s#%d", s.Name, entries[key])
		}
	}
	return list
}
