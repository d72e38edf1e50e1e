package checker

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"

	"github.com/anishathalye/porcupine"
	"github.com/samber/lo"
)

// WritePicture writes porcupine's interactive drawing of the counterexample as
// one HTML page. It replays the saved words, so it needs no model.
func (c *Counterexample) WritePicture(w io.Writer) error {
	// Porcupine draws a row for every number up to the highest client, so rows are counted from 0 and then renamed.
	rows := lo.UniqBy(c.Ops, func(op Shown) int { return op.Client })
	slices.SortFunc(rows, func(a, b Shown) int { return cmp.Compare(a.Client, b.Client) })
	ops := make([]porcupine.Operation, len(c.Ops))
	for i, op := range c.Ops {
		row := slices.IndexFunc(rows, func(first Shown) bool { return first.Client == op.Client })
		ops[i] = porcupine.Operation{ClientId: row, Input: i, Call: op.Call, Return: op.Return}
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
	var page strings.Builder
	if err := porcupine.Visualize(replay, info, &page); err != nil {
		return err
	}
	names, err := json.Marshal(lo.Map(rows, func(op Shown, _ int) string { return op.Who() }))
	if err != nil {
		return err
	}
	const call = "render(data)"
	at := strings.LastIndex(page.String(), call)
	_, err = fmt.Fprintf(w, "%s%s(%s)%s", page.String()[:at], renderOnceLaidOut, names, page.String()[at+len(call):])
	return err
}

// renderOnceLaidOut takes the place of porcupine's call to render, which measures text.
// A frame with a process of its own runs its script before it has a size, when every text measures 0.
const renderOnceLaidOut = `;(function draw(clients) {
  if (!document.documentElement.offsetWidth) return requestAnimationFrame(() => draw(clients))
  render(data)
  const svg = document.querySelector('#canvas svg'), labels = svg.firstChild.querySelectorAll('text')
  labels.forEach((label, row) => { label.textContent = clients[row] })
  for (const drawing of [svg, document.querySelector('#legend svg')]) drawing.style.overflow = 'visible'
  svg.style.marginLeft = Math.max(...[...labels].map(label => label.getBBox().width)) + 'px'
})`
