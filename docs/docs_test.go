// Package docs_test holds the manual to the product.
package docs_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/atombench/atombench/internal/server/redistest"
)

var (
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	exits      = regexp.MustCompile(`# exits (\d+)`)
	link       = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	flag       = regexp.MustCompile("(?:`|bench [^`\n]* )(--[a-z-]+)")
)

func pages(t *testing.T) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, pattern := range []string{"../*.md", "*.md"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			texts[path] = string(text)
		}
	}
	return texts
}

// install builds bench into a folder beside the tests' server, and returns that folder.
func install(t *testing.T) string {
	t.Helper()
	bin := t.TempDir()
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", bin, "../cmd/bench").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if err := os.Symlink(redistest.Binary(t), filepath.Join(bin, "redis-server")); err != nil {
		t.Fatal(err)
	}
	return bin
}

func TestTheManual(t *testing.T) {
	bin := install(t)
	var help strings.Builder
	for command := range strings.FieldsSeq("run explore check report compare merge probe list init clean --help") {
		out, err := exec.CommandContext(t.Context(), filepath.Join(bin, "bench"), command, "--help").Output()
		if err != nil {
			t.Fatal(err)
		}
		help.Write(out)
	}
	for path, text := range pages(t) {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			checkLinks(t, path, text)
			for _, match := range flag.FindAllStringSubmatch(text, -1) {
				if !strings.Contains(help.String(), match[1]+" ") && !strings.Contains(text, "redis-cli "+match[1]) {
					t.Errorf("no command has %s", match[1])
				}
			}
			runCommands(t, bin, text)
		})
	}
}

func checkLinks(t *testing.T, path, text string) {
	t.Helper()
	for _, match := range link.FindAllStringSubmatch(text, -1) {
		target := path
		if match[1] != "" {
			target = filepath.Join(filepath.Dir(path), match[1])
		}
		if _, err := os.Stat(target); err != nil {
			t.Error(err)
		}
		page, _ := os.ReadFile(target)
		if heading := "# " + strings.ReplaceAll(match[2], "-", " "); match[2] != "" && !strings.Contains(strings.ReplaceAll(strings.ToLower(string(page)), "-", " "), heading) {
			t.Errorf("%s has no heading %s", target, match[2])
		}
	}
}

// runCommands runs a page's bench lines in order, in a folder that holds the examples.
func runCommands(t *testing.T, bin, text string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../examples")); err != nil {
		t.Fatal(err)
	}
	for _, block := range shellBlock.FindAllStringSubmatch(text, -1) {
		for line := range strings.Lines(block[1]) {
			if !strings.HasPrefix(line, "bench ") {
				continue
			}
			want := 0
			if match := exits.FindStringSubmatch(line); match != nil {
				want, _ = strconv.Atoi(match[1])
			}
			cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
			cmd.Dir, cmd.Env = dir, append(os.Environ(), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
			out, err := cmd.CombinedOutput()
			if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || cmd.ProcessState.ExitCode() != want {
				t.Fatalf("%s%v\n%s", line, err, out)
			}
		}
	}
}
