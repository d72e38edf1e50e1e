package page

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/ledongthuc/pdf"

	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/reporttest"
)

func TestInChromium(t *testing.T) {
	contestants := append(reporttest.Rivals(),
		reporttest.Contestant{Name: reporttest.Long, Goodput: 200_000, Fails: history.LostReply},
		reporttest.Contestant{Name: reporttest.Hostile, Goodput: 50_000, Fails: history.Contention})
	run := reporttest.Run(contestants, reporttest.Load(1), reporttest.Load(64))
	// The script has what HTML would alter: a leading line break, CRLF, a control character and a line too long for paper.
	script := "\n-- é\r\n\treturn '\x1b' .. '" + strings.Repeat("long ", 60) + "endofline'\n"
	run.Strategies[0].Code[0].Text, run.Strategies[1].Code[0].Text = script, script+"-- folded"
	for i := range run.Explorations {
		if c := run.Explorations[i].Counterexample; c != nil {
			c.Ops[0].Client, c.Ops[1].Client = 12, 3
		}
	}
	b := startBrowser(t)
	b.open(t, render(t, run))
	const planted = `<img src=x onerror=alert(1)>`

	t.Run("a violation leads to its picture", func(t *testing.T) {
		b.do(t, chromedp.EmulateViewport(1200, 800))
		b.check(t, `document.querySelector(".matrix tr:last-child td a").click(), document.querySelector(":target").open`)
		b.check(t, `document.querySelector(":target .picture summary").click(), true`)
		picture := b.picture(t)
		picture.await(t, `document.querySelectorAll(".history-rect").length == 2`)
		picture.check(t, `[...document.querySelectorAll(".history-rect")].every(box => box.getBBox().width >= box.parentNode.querySelector("text").getBBox().width)`)
		picture.check(t, `[...document.querySelectorAll("#canvas g:first-child > text")].slice(0, 2).map(label => label.textContent).join() == "3,12"`)
		picture.await(t, fmt.Sprintf(`(() => {
			const operation = document.querySelector(".target-rect"), tooltip = document.querySelector(".tooltip");
			for (const kind of ["mouseover", "mousemove"]) operation.dispatchEvent(new MouseEvent(kind));
			return tooltip.textContent.includes(%q) && !document.querySelector("img");
		})()`, planted))
	})

	t.Run("a new address unfolds its target", func(t *testing.T) {
		b.check(t, `location.hash = "code-1-3", !document.getElementById("code-1-3").open`)
		b.await(t, `document.getElementById("code-1-3").open`)
	})

	t.Run("code is copied byte for byte", func(t *testing.T) {
		b.check(t, `document.getElementById("code-1-1").open = true`)
		b.check(t, `addEventListener("copy", (event) => { const data = event.clipboardData, set = data.setData; data.setData = (type, text) => set.call(data, type, window.copied = text) }, true), true`)
		b.do(t, chromedp.Click("#code-1-1 [data-copy]"))
		copied, err := chromedp.Run(b.tab, chromedp.Evaluate[string](`window.copied`))
		if copied != script {
			t.Errorf("copied %q, %v", copied, err)
		}
	})

	t.Run("a saved chart stands alone", func(t *testing.T) {
		b.check(t, `[...document.querySelectorAll(".chart")].every(figure => {
			const file = standAlone(figure, figure.querySelector(".wide").ariaLabel), svg = new DOMParser().parseFromString(file, "image/svg+xml");
			return !svg.querySelector("parsererror") && !file.includes("var(") && ["counter: ", "1 key", "Redis 7.0.15"].every(text => file.includes(text));
		})`)
		b.check(t, `["increments a second", "clients (log scale)"].every(axis => document.querySelector("#scaling svg").textContent.includes(axis))`)
	})

	t.Run("paper has the code and the figures", func(t *testing.T) {
		printed := b.print(t)
		for _, want := range []string{"endofline'--folded", "return1", "attemptsasuccess", "p99.9", "GETwatch"} {
			if !strings.Contains(printed, want) {
				t.Errorf("the PDF lacks %q", want)
			}
		}
		b.check(t, `!document.getElementById("code-1-2").open`)
	})

	t.Run("names stay text", func(t *testing.T) {
		b.check(t, `!document.querySelector("img") && document.scripts.length == 2`)
		for _, section := range []string{"safety", "goodput", "latency", "scaling", "counterexamples", "code"} {
			b.check(t, fmt.Sprintf(`document.getElementById(%q).textContent.includes("</scr")`, section))
		}
	})

	b.check(t, `document.querySelectorAll("details:not(.picture)").forEach(d => d.open = true), true`)
	for _, screen := range []struct {
		name, scheme, ink string
		width             int64
	}{
		{"desktop", "light", "rgb(28, 33, 40)", 1200},
		{"dark phone", "dark", "rgb(227, 231, 236)", 360},
	} {
		t.Run(screen.name, func(t *testing.T) {
			b.do(t, chromedp.EmulateViewport(screen.width, 800))
			media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: screen.scheme}}}
			if _, err := chromedp.Call(b.tab, emulation.SetEmulatedMedia, media); err != nil {
				t.Fatal(err)
			}
			b.check(t, `document.documentElement.scrollWidth <= innerWidth`)
			b.check(t, `document.querySelector(".matrix td.violation span").getBoundingClientRect().width > 20`)
			b.check(t, `window.charts = [...document.querySelectorAll(".chart svg")].filter(c => c.checkVisibility()), charts.length == 8`)
			b.check(t, `charts.every(c => c.getBoundingClientRect().height > 100 && c.querySelectorAll("path").length > 10)`)
			b.check(t, `charts.every(c => [...c.querySelectorAll("text")].every(text => {
				const inner = text.getBoundingClientRect(), outer = c.getBoundingClientRect();
				return inner.height > 9 && inner.left > outer.left - 2 && inner.right < outer.right + 2;
			}))`)
			b.check(t, fmt.Sprintf(`charts.every(c => [...c.querySelectorAll("text")].some(text => getComputedStyle(text).fill == %q))`, screen.ink))
		})
	}

	if complaints := b.complaints(); len(complaints) > 0 {
		t.Errorf("the browser saw:\n%s", strings.Join(complaints, "\n"))
	}

	t.Run("errors and requests would be noticed", func(t *testing.T) {
		b.open(t, `<link rel=icon href="data:,"><script src="missing.js"></script><script>broken()</script>`)
		seen := strings.Join(b.complaints(), "\n")
		if !strings.Contains(seen, "request: ") || !strings.Contains(seen, "broken is not defined") {
			t.Errorf("the browser saw only %q", seen)
		}
	})
}

// browser is a tab of a headless Chromium, and everything that went wrong in it.
type browser struct {
	tab  context.Context
	mu   sync.Mutex
	seen []string
}

func startBrowser(t *testing.T) *browser {
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	found := slices.IndexFunc(names, func(name string) bool { _, err := exec.LookPath(name); return err == nil })
	if found < 0 {
		t.Fatalf("none of %v is on PATH: install Chromium, for example with `apt-get install chromium`", names)
	}
	// chromedp adds --no-sandbox by itself, for root only.
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(names[found]),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
	)
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	b := &browser{}
	b.tab, cancel = chromedp.NewContext(ctx, chromedp.WithListener(b.hear))
	t.Cleanup(cancel)
	return b
}

func (b *browser) hear(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		b.seen = append(b.seen, "exception: "+e.ExceptionDetails.Exception.Description)
	case *runtime.EventConsoleAPICalled:
		b.seen = append(b.seen, fmt.Sprint("console: ", e.Type))
	case *log.EventEntryAdded:
		if e.Entry.Level == log.EntryLevelError {
			b.seen = append(b.seen, "log: "+e.Entry.Text)
		}
	case *cdppage.EventJavascriptDialogOpening:
		b.seen = append(b.seen, "dialog: "+e.Message)
	case *network.EventRequestWillBeSent:
		if url := e.Request.URL; !strings.HasSuffix(url, "/report.html") && !strings.HasPrefix(url, "data:") {
			b.seen = append(b.seen, "request: "+url)
		}
	}
}

func (b *browser) complaints() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.seen)
}

func (b *browser) open(t *testing.T, page string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
		t.Fatal(err)
	}
	b.do(t, chromedp.Navigate("file://"+path))
}

func (b *browser) do(t *testing.T, action chromedp.Action[chromedp.Void]) {
	t.Helper()
	if err := chromedp.Do(b.tab, action); err != nil {
		t.Fatal(err)
	}
}

// check evaluates JavaScript that must give true.
func (b *browser) check(t *testing.T, expression string) {
	t.Helper()
	if holds, err := chromedp.Run(b.tab, chromedp.Evaluate[bool](expression)); !holds {
		t.Errorf("not true (error: %v): %s", err, expression)
	}
}

// await waits until JavaScript gives true.
func (b *browser) await(t *testing.T, expression string) {
	t.Helper()
	for b.tab.Err() == nil {
		if holds, _ := chromedp.Run(b.tab, chromedp.Evaluate[bool](expression)); holds {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
	t.Fatalf("never true: %s", expression)
}

// picture attaches to the page's frame, which Chromium runs in a process of its own.
func (b *browser) picture(t *testing.T) *browser {
	t.Helper()
	for {
		targets, err := chromedp.Targets(b.tab)
		if err != nil {
			t.Fatalf("no frame with a process of its own: %v", err)
		}
		for _, target := range targets {
			if target.Type == "iframe" {
				frame, cancel := chromedp.NewContext(b.tab, chromedp.WithTargetID(target.TargetID), chromedp.WithListener(b.hear), chromedp.WithDetachOnCancel())
				t.Cleanup(cancel)
				return &browser{tab: frame}
			}
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// print returns the text of an A4 PDF, without its spaces.
func (b *browser) print(t *testing.T) string {
	t.Helper()
	printed, err := chromedp.Call(b.tab, cdppage.PrintToPDF, cdppage.PrintToPDFParams{PaperWidth: 8.27, PaperHeight: 11.7})
	if err != nil {
		t.Fatal(err)
	}
	document, err := pdf.NewReader(bytes.NewReader(printed.Data), int64(len(printed.Data)))
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for n := range document.NumPage() {
		page, err := document.Page(n + 1).GetPlainText(nil)
		if err != nil {
			t.Fatal(err)
		}
		text.WriteString(page)
	}
	return strings.Join(strings.Fields(text.String()), "")
}
