package driver

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"text/template"

	"github.com/goccy/go-yaml"

	"github.com/atombench/atombench/internal/suggest"
)

// starters has a template for each language, and a list of operations for some workloads.
//
//go:embed starters
var starters embed.FS

// Language is one that there is a starter in.
type Language struct {
	// Extension ends the name of a file, and Program runs one.
	Extension, Program string
}

var languages = map[string]Language{
	"node":   {Extension: ".js", Program: "node"},
	"python": {Extension: ".py", Program: "python3"},
}

// Languages lists the names that Starter takes.
func Languages() []string { return slices.Sorted(maps.Keys(languages)) }

// starterOp is an operation that one command does.
type starterOp struct {
	Name, Comment string
	// Command has its first words, and Fields the request's fields that follow.
	Command, Fields []string
	// Gives is the field of the answer that its reply makes.
	Gives string
}

// Starter returns a working, commented driver, which needs no package until its user puts one in.
func Starter(workload, language string) (string, Language, error) {
	chosen, known := languages[language]
	if !known {
		return "", chosen, suggest.Unknown("language", language, Languages())
	}
	listed, err := starters.ReadFile("starters/" + workload + ".yaml")
	if err != nil {
		paths, _ := fs.Glob(starters, "starters/*.yaml") // the pattern is well formed
		others := strings.NewReplacer("starters/", "", ".yaml", "").Replace(strings.Join(paths, " or "))
		return "", chosen, fmt.Errorf("there is no starter driver for %s: take that of %s, and change its workload and operations", workload, others)
	}
	var ops []starterOp
	if err := yaml.Unmarshal(listed, &ops); err != nil {
		return "", chosen, err
	}
	parsed, err := template.ParseFS(starters, "starters/"+language+".tmpl")
	if err != nil {
		return "", chosen, err
	}
	var text strings.Builder
	err = parsed.Execute(&text, struct {
		Workload string
		Ops      []starterOp
	}{Workload: workload, Ops: ops})
	return text.String(), chosen, err
}
