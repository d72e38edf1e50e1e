package recipe

import (
	"embed"
	"strings"
	"text/template"

	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/workloads"
)

//go:embed starters/*.tmpl
var starters embed.FS

// Starter returns a working, commented recipe for a workload. The scripts of a built-in one are those of the strategy lua.
func Starter(w *workloads.Workload) (string, error) {
	scripts := map[string]string{}
	for _, s := range strategies.For(w.Name) {
		for _, script := range s.Scripts {
			scripts[script.Name] = script.Source
		}
	}
	block := func(name string) string {
		return "lua: |" + strings.ReplaceAll("\n"+strings.TrimSpace(scripts[name]), "\n", "\n      ")
	}
	parsed, err := template.New("starter.tmpl").Funcs(template.FuncMap{"lua": block}).
		ParseFS(starters, "starters/starter.tmpl", "starters/"+w.Name+".tmpl")
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = parsed.Execute(&text, w)
	return text.String(), err
}
