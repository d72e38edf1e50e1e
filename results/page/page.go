// Package page writes a run as an article: one HTML file that needs no network.
package page

import (
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"path"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/results/internal/prose"
)

//go:embed assets
var assets embed.FS

var functions = template.FuncMap{
	"count":    words.Count[int64],
	"damage":   prose.Damage,
	"duration": words.Duration,
	"hazards":  words.List[history.Hazard],
	"number":   words.Number,
	"percent":  words.Percent,
	"sentence": words.Sentence,
	"join":     path.Join,
	"shell":    shellescape.QuoteCommand,
	"quote":    shellescape.Quote,
	"source":   prose.Source,
	"tried":    func(rows []*analysis.Safety) string { return prose.Tried(rows...) },
	"why":      prose.Why,
	"caveats":  prose.Caveats,
	"harmful":  func() string { return prose.Harmful },
	// The text of a listing has its control characters spelled out, so the copy comes from here.
	"base64":    func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) },
	"method":    prose.Method,
	"notTested": prose.NotTested,
	"notes":     func(g *analysis.Group) []string { return append(prose.Ties(g), prose.Notes(g)...) },
	"essential": history.Essential,
}

// Write writes the run's report.
func Write(w io.Writer, run *results.Run) error {
	a, err := newArticle(run)
	if err != nil {
		return fmt.Errorf("cannot draw the report: %w", err)
	}
	templates, err := template.New("page.html").Funcs(functions).ParseFS(assets, "assets/*")
	if err != nil {
		return err
	}
	var page strings.Builder
	if err := templates.Execute(&page, a); err != nil {
		return err
	}
	// html/template lets control characters through, with which a name could reverse the text around it.
	_, err = io.WriteString(w, words.PrintableLines(strings.ReplaceAll(page.String(), "\r\n", "\n")))
	return err
}
