package checker

import (
	"html"
	"io"
	"slices"

	"github.com/anishathalye/porcupine"
)

// WritePicture writes porcupine's interactive drawing of the counterexample as
// one HTML page. It replays the saved words, so it needs no model.
func (c *Counterexample) WritePicture(w io.Writer) error {
	var rows []int // porcupine draws a row for every number up to the highest client
	ops := make([]porcupine.Operation, len(c.Ops))
	for i, op := range c.Ops {
		if !slices.Contains(rows, op.Client) {
			rows = append(rows, op.Client)
		}
		ops[i] = porcupine.Operation{ClientId: slices.Index(rows, op.Client), Input: i, Call: op.Call, Return: op.Return}
	}
	replay := porcupine.Model{
		Init: func() any { return 0 },
		Step: func(placed, index, _ any) (bool, any) {
			i := index.(int)
			return placed == index && !c.Ops[i].Culprit && !c.Ops[i].Pending, i + 1
		},
		DescribeOperation: func(index, _ any) string { return c.Ops[index.(int)].String() },
		// Porcupine puts states into its tooltips as raw HTML.
		DescribeState: func(placed any) string {
			if n := placed.(int); n > 0 {
				return html.EscapeString(c.Ops[n-1].After)
			}
			return html.EscapeString(c.Start)
		},
	}
	_, info := porcupine.CheckOperationsVerbose(replay, ops, 0)
	return porcupine.Visualize(replay, info, w)
}
