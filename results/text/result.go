package text

import (
	"io"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results/internal/evidence"
	"github.com/atombench/atombench/results/internal/layout"
	"github.com/atombench/atombench/results/internal/prose"
)

// WriteResult writes a verdict for a terminal, with its damage and its whole counterexample.
func WriteResult(w io.Writer, result checker.Result) error {
	doc := layout.Terminal(w)
	doc.Heading(3, evidence.Verdict(result))
	if result.Explanation != "" {
		doc.Paragraph(words.Sentence(result.Explanation))
	}
	if len(result.Damage) > 0 {
		doc.Paragraph("Damage: " + prose.Damage(result.Damage) + ".")
	}
	if c := result.Counterexample; c != nil {
		evidence.Counterexample(doc, c, len(c.Ops))
	}
	return doc.Flush()
}
