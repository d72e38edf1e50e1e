package explore

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/harness/internal/clock"
	"github.com/atombench/atombench/harness/internal/explore/execute"
	"github.com/atombench/atombench/harness/internal/explore/scenario"
	"github.com/atombench/atombench/harness/internal/explore/schedule"
	"github.com/atombench/atombench/harness/internal/explore/transcript"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/strategies"
)

// report fills in a verdict from one run, and saves what is needed to run it again.
func (e *exploration) report(ctx context.Context, run *execute.Run, verdict *results.Exploration) (err error) {
	verdict.Result = run.Result
	if run.Length == 0 || clock.Loops(run.Fault) {
		return nil
	}
	if run, err = e.observed(ctx, run); err != nil {
		return err
	}
	if len(run.Events) == 0 {
		verdict.Explanation += ". The same schedule ended otherwise when it was run again, so the code or the server leaves something to chance"
		return nil
	}
	story := transcript.New(e.found.Candidate, run, server.Namespace(e.Site.RunID))
	cause := transcript.Cause{Harmful: -1}
	verdict.Result = run.Result
	if run.Result.Verdict == checker.Violation {
		cause = story.Diagnose()
		verdict.Diagnosis = &results.Diagnosis{Cause: cause.Text, OneAtATime: cause.OneAtATime, Survivor: survivor(e.found.Candidate.Strategy, verdict.Hazard)}
		if e.found.Candidate.Workload.Serial && !cause.OneAtATime {
			verdict.Diagnosis.Outcome, verdict.Diagnosis.Possible = e.found.Judge().Outcomes(ctx, run, story.Shortened)
		}
		if cause.OneAtATime {
			verdict.Diagnosis.Hint = e.found.Hint
			contrast, err := e.contrast(ctx, run)
			if err != nil {
				return err
			}
			verdict.Diagnosis.Cause += contrast
		}
	}
	verdict.Transcript = story.Transcript(cause.Harmful)
	verdict.Transcript.Driver = e.driver()
	if e.Site.Dir == "" {
		return nil
	}
	if verdict.Transcript.File, err = e.save(run.Followed(), verdict.Hazard); err != nil {
		return err
	}
	// The other hazards break a script from outside.
	if call, found := story.Suspect(cause.Harmful); found && slices.Contains([]history.Hazard{history.Contention, history.Expiry, history.ClockSkew}, verdict.Hazard) {
		verdict.Transcript.Debug, err = e.debugLine(call)
	}
	return err
}

// contrast names the arguments, one off from those of a failed run, with which it passes. Where it turns is a clue to the fault.
func (e *exploration) contrast(ctx context.Context, run *execute.Run) (string, error) {
	const mostActions, shown = 10, 3
	failed := run.Followed()
	if len(failed.Scenario.Actions()) > mostActions || run.Passed > 0 || e.found.Real() {
		return "", nil
	}
	neighbours := e.generator.Neighbours(failed.Scenario)
	runs, err := e.runAll(ctx, lo.Map(neighbours, func(n scenario.Neighbour, _ int) schedule.Schedule {
		return schedule.Schedule{Scenario: n.Scenario, Moves: failed.Moves}
	}))
	var passes []string
	for i, other := range runs {
		if n := neighbours[i]; other != nil && other.Result.Verdict == checker.Pass {
			passes = append(passes, fmt.Sprintf("with %s(%d) in place of %[1]s(%[3]d)", n.Is.Op, n.Is.Arg, n.Was.Arg))
		}
	}
	if len(passes) == 0 {
		return "", err
	}
	return " The same steps go right " + strings.Join(lo.Subset(lo.Uniq(passes), 0, shown), ", or ") + ".", err
}

// observed runs a schedule once more, with a look at the keys after every step. If that ends otherwise, the first run stands.
func (e *exploration) observed(ctx context.Context, run *execute.Run) (*execute.Run, error) {
	executor := e.found.Executor
	executor.Observe = execute.EveryStep
	again, err := executor.Run(ctx, run.Followed())
	if err != nil {
		return nil, err
	}
	again.Result = e.found.Judge().Verdict(ctx, again)
	if again.Result.Verdict != run.Result.Verdict || again.Result.Harm != run.Result.Harm {
		return run, nil
	}
	return again, nil
}

// survivor names the built-in strategy that survives a hazard, and the essential ones, and is most like the one that failed.
func survivor(failed strategies.Strategy, name history.Hazard) string {
	needed := append(history.Essential(), name)
	sound := slices.DeleteFunc(strategies.For(failed.Workload), func(s strategies.Strategy) bool {
		return s.Name == failed.Name || len(s.Needs) > 0 || slices.ContainsFunc(needed, func(h history.Hazard) bool { return !slices.Contains(s.Claims, h) })
	})
	distance := func(s strategies.Strategy) int {
		if s.Stateful == failed.Stateful {
			return 0
		}
		return 1
	}
	if len(sound) == 0 {
		return ""
	}
	return slices.MinFunc(sound, func(a, b strategies.Strategy) int { return distance(a) - distance(b) }).Name
}

// debugLine saves a script, and words the command that steps through it.
func (e *exploration) debugLine(call transcript.ScriptCall) (string, error) {
	c := e.found.Candidate
	name := []string{c.Workload.Name, c.Strategy.Name, cmp.Or(call.Script.Name, "script.lua")}
	path, err := e.Site.Keep("scripts", name, func(path string) error { return os.WriteFile(path, []byte(call.Script.Source), 0o644) })
	return shellescape.QuoteCommand(slices.Concat([]string{"redis-cli", "--ldb", "--eval", path}, call.Keys, []string{","}, call.Args)), err
}
