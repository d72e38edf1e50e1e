package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/atombench/atombench/harness"
	"github.com/atombench/atombench/internal/words"
)

// longRun is from when a run says how long it will take, terminal or not.
const longRun = time.Minute

// progress draws a bar on a terminal, and nothing elsewhere.
type progress struct {
	out io.Writer
	bar *progressbar.ProgressBar
}

func newProgress(out io.Writer) *progress { return &progress{out: out} }

func (p *progress) show(at harness.Progress) {
	if at.Total == 0 {
		return
	}
	if p.bar == nil {
		if at.Total >= longRun {
			fmt.Fprintf(p.out, "This will take about %s. Results are saved as it goes; Ctrl-C keeps what has finished.\n", at.Total.Round(10*time.Second))
		}
		file, isFile := p.out.(*os.File)
		p.bar = progressbar.NewOptions64(int64(at.Total)+1, progressbar.OptionSetWriter(p.out),
			progressbar.OptionSetVisibility(isFile && term.IsTerminal(int(file.Fd()))),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetWidth(20), progressbar.OptionSetPredictTime(false), progressbar.OptionShowDescriptionAtLineEnd())
	}
	p.bar.Describe(fmt.Sprintf("about %s left: %.44s", (at.Total - at.Done).Round(time.Second), words.Printable(at.Doing)))
	_ = p.bar.Set64(int64(min(at.Done, at.Total))) // a bar that cannot be drawn is no reason to stop
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
