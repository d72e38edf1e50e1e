// Package acceptance_test holds the bench program to the verdicts that whole recipes must get.
// It builds the program once, without the race detector, which would make so many explorations too slow.
package acceptance_test

import (
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/atombench/atombench/internal/server/redistest"
	"github.com/atombench/atombench/results"
)

// programs is the folder with bench, mutate and testdriver.
var programs string

func TestMain(m *testing.M) {
	var err error
	if programs, err = os.MkdirTemp("", "atombench-acceptance-"); err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(programs) }()
	if out, err := exec.Command("go", "build", "-o", programs, "../cmd/bench", "../tools/mutate", "./testdriver").CombinedOutput(); err != nil {
		log.Panicf("%v: %s", err, out)
	}
	m.Run()
}

var thorough = os.Getenv("ATOMBENCH_THOROUGH") != ""

// oneIn is how thinly a long list is sampled: not at all in a thorough run.
func oneIn(usually int) int {
	if thorough {
		return 1
	}
	return usually
}

// outcome is what one use of bench came to.
type outcome struct {
	status int
	// printed is all its output, on one line.
	printed string
	// run is empty if nothing was saved.
	run *results.Run
	dir string
}

// bench runs a command that saves a run, on a private server.
func bench(t *testing.T, args ...string) outcome {
	t.Helper()
	o := outcome{dir: filepath.Join(t.TempDir(), "run"), run: &results.Run{}}
	args = append(args, "--server-bin", redistest.Binary(t), "--out", o.dir)
	cmd := exec.CommandContext(t.Context(), filepath.Join(programs, "bench"), args...)
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	t.Log("processor time:", cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
	o.status, o.printed = cmd.ProcessState.ExitCode(), strings.Join(strings.Fields(string(out)), " ")
	if run, err := results.Load(o.dir); err == nil {
		o.run = run
	}
	return o
}

// eachFile runs a test for one in so many of the files that match, with its text.
func eachFile(t *testing.T, pattern string, every int, test func(t *testing.T, path, text string)) {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatal("nothing matches", pattern)
	}
	for i, path := range paths {
		if i%every != 0 {
			continue
		}
		t.Run(filepath.Base(filepath.Dir(path))+"/"+filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			test(t, path, string(text))
		})
	}
}

func TestMutantsAreCaught(t *testing.T) {
	t.Parallel()
	cmd := exec.CommandContext(t.Context(), filepath.Join(programs, "mutate"), "-every", strconv.Itoa(oneIn(200)), "-examples", "../examples/recipes")
	cmd.Env = append(os.Environ(), "ATOMBENCH_SERVER="+redistest.Binary(t))
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "a violation") {
		t.Errorf("%v: %s", err, out)
	}
}
