package explore

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/atombench/atombench/harness/internal/explore/schedule"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/folder"
	"github.com/atombench/atombench/internal/suggest"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/workloads"
)

// Format is the version of the schedule file that this build writes.
const Format = 2

const maxFileBytes = 1 << 20

// Saved is a schedule file. It holds its scenario, so it outlives changes to how scenarios are made.
type Saved struct {
	Format int `json:"format"`
	results.Subject
	// Recipe is the strategy's file, if it has one, and RecipeCopy the copy in the run's folder, which
	// stands in for it where it is not found. In the file both are relative to the file's folder.
	Recipe     string `json:"recipe,omitempty"`
	RecipeCopy string `json:"recipe_copy,omitempty"`
	// Driver marks a strategy that a program provides. The file does not name the program, so that opening it can start none.
	Driver bool `json:"driver,omitempty"`
	// Nodes is how many independent servers the run had, if it had several.
	Nodes int `json:"nodes,omitempty"`
	schedule.Schedule
}

func (e *exploration) save(followed schedule.Schedule, name history.Hazard) (string, error) {
	saved := Saved{Format: Format, Subject: e.under(name), Driver: e.driver() != "", Schedule: followed}
	if nodes := e.Site.Server.Nodes(); nodes > 1 {
		saved.Nodes = nodes
	}
	return e.Site.Keep("schedules", []string{saved.Workload, saved.Strategy, string(name) + ".json"}, func(path string) error {
		if source := e.found.Candidate.Strategy.Recipe; source != nil {
			copied, err := e.copyRecipe(source)
			if err != nil {
				return err
			}
			saved.Recipe, saved.RecipeCopy = relative(filepath.Dir(path), source.Path), relative(filepath.Dir(path), copied)
		}
		return folder.WriteFile(path, func(w io.Writer) error {
			encoder := json.NewEncoder(w)
			encoder.SetIndent("", " ")
			return encoder.Encode(saved)
		})
	})
}

// driver is the command line of the strategy's program, if it has one.
func (e *exploration) driver() string {
	if library := e.found.Candidate.Strategy.Library; library != nil {
		return library.Driver()
	}
	return ""
}

// copyRecipe puts a recipe and its scripts into the run's folder, each where it was among the others. It returns the recipe's path.
func (e *exploration) copyRecipe(source *strategies.Source) (recipe string, err error) {
	files := append([]strategies.Source{*source}, source.Scripts...)
	root, _ := filepath.Abs(filepath.Dir(source.Path)) // fails only without a working directory, in which case nothing was loaded
	outside := func(file strategies.Source) bool { return !filepath.IsLocal(relative(root, file.Path)) }
	for slices.ContainsFunc(files, outside) && root != filepath.Dir(root) {
		root = filepath.Dir(root)
	}
	subject := e.under("")
	_, err = e.Site.Keep("recipes", []string{subject.Workload, subject.Strategy}, func(dir string) error {
		recipe = filepath.Join(dir, relative(root, source.Path))
		for _, file := range slices.DeleteFunc(files, outside) {
			path := filepath.Join(dir, relative(root, file.Path))
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(file.Text), 0o644)); err != nil {
				return err
			}
		}
		return nil
	})
	return recipe, err
}

// relative is the way from dir to path, or path in full where there is none.
func relative(dir, path string) string {
	dir, _ = filepath.Abs(dir) // fails only without a working directory, in which case nothing was saved
	path, _ = filepath.Abs(path)
	if way, err := filepath.Rel(dir, path); err == nil {
		return filepath.ToSlash(way)
	}
	return path
}

// Load reads a schedule file.
func Load(path string) (*Saved, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var saved Saved
	err = json.NewDecoder(transform.NewReader(io.LimitReader(file, maxFileBytes), unicode.BOMOverride(transform.Nop))).Decode(&saved)
	switch actions := len(saved.Scenario.Actions()); {
	case saved.Format > Format:
		err = fmt.Errorf("format %d is newer than this build reads (%d); upgrade atombench", saved.Format, Format)
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = fmt.Errorf("the schedule is truncated, or longer than %d bytes", maxFileBytes)
	case err != nil:
		err = fmt.Errorf("not a schedule: %w", err)
	case saved.Format < 1 || saved.Workload == "" || saved.Strategy == "" || actions == 0:
		err = errors.New("not a schedule: it needs a format, a workload, a strategy and a scenario")
	case actions > workloads.MaxActions:
		err = fmt.Errorf("the scenario has more than %d actions", workloads.MaxActions)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if saved.Format == 1 {
		saved.migrate()
	}
	beside := func(recipe string) string {
		if recipe == "" || filepath.IsAbs(recipe) {
			return recipe
		}
		return filepath.Join(filepath.Dir(path), recipe)
	}
	saved.Recipe = beside(saved.Recipe)
	if _, err := os.Stat(saved.Recipe); err != nil && saved.RecipeCopy != "" {
		saved.Recipe = beside(saved.RecipeCopy)
	}
	return &saved, nil
}

// migrate rewrites format 1, in which a stall and a crash were moves between steps, and the period went without saying.
func (s *Saved) migrate() {
	var moves []schedule.Move
	var longest time.Duration
	for _, move := range s.Moves {
		longest = max(longest, move.By.Abs())
		if move.Hazard == history.Expiry {
			move.Kind = schedule.Stall
		}
		if move.Hazard != history.Crash {
			moves = append(moves, move)
			continue
		}
		for i := range slices.Backward(moves) {
			if moves[i].Client == move.Client && moves[i].Kind == schedule.Step {
				moves[i].Hazard = history.Crash
				break
			}
		}
	}
	for _, action := range s.Scenario.Actions() {
		longest = max(longest, action.Wait)
	}
	// It was an hour, or on the real clock 200 ms, or 4 s for a strategy that counts in seconds.
	s.Moves = moves
	switch {
	case longest == 0 || longest > time.Minute:
		s.Scenario.Period = time.Hour
	case longest < time.Second/2:
		s.Scenario.Period = 200 * time.Millisecond
	default:
		s.Scenario.Period = 4 * time.Second
	}
}

func (s *Saved) validate(w *workloads.Workload) error {
	if err := w.ValidScenario(s.Scenario); err != nil {
		return err
	}
	for _, move := range append([]schedule.Move{{Hazard: s.Hazard}}, s.Moves...) {
		switch {
		case move.Hazard != "" && move.Hazard.Meaning() == "":
			return suggest.Unknown("hazard", string(move.Hazard), history.HazardNames())
		case !slices.Contains([]schedule.Kind{schedule.Step, schedule.Stall, schedule.Late}, move.Kind):
			return suggest.Unknown("kind of move", string(move.Kind), []string{string(schedule.Stall), string(schedule.Late)})
		case move.By < 0 && (move.Hazard != history.ClockSkew || move.Kind != schedule.Step):
			return errors.New("a stall cannot be negative")
		case move.By.Abs() > workloads.MaxDuration:
			return fmt.Errorf("a stall or skew of %s is out of range", move.By)
		}
	}
	return nil
}
