package page

import (
	"errors"
	"html"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/reporttest"
	"github.com/atombench/atombench/results"
)

func render(t testing.TB, run *results.Run) string {
	t.Helper()
	var page strings.Builder
	if err := Write(&page, run); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func captures(pattern, page string) []string {
	var all []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(page, -1) {
		all = append(all, match[1])
	}
	return all
}

func TestEachKindOfRun(t *testing.T) {
	const usual = "answer safety goodput latency counterexamples code method"
	for _, test := range []struct {
		name     string
		change   func(*results.Run)
		sections string
		says     []string
		never    string
	}{
		{"default", func(*results.Run) {}, usual,
			[]string{"lua reached", "It found 1 of them unsafe", "bench run --workload counter", "also counts under crash, expiry and lost-reply"}, "naive reached"},
		{"sweep", func(r *results.Run) {
			*r = *reporttest.Run(reporttest.Rivals(), reporttest.Load(1), reporttest.Load(8), reporttest.Load(64))
		}, "answer safety goodput latency scaling counterexamples code method", []string{"goodput by clients", "The other settings", "8 clients, 1 key"}, "naive reached"},
		{"three servers", func(r *results.Run) {
			*r = *reporttest.Run(reporttest.Rivals(), reporttest.On("First"), reporttest.On("Middle"), reporttest.On("Last"))
		}, usual, []string{"goodput by server", "<h4>Middle, 64 clients", "on all 3 servers"}, "The other settings"},
		{"explore", func(r *results.Run) { r.Cells = nil }, "answer safety counterexamples code method", []string{"Speed: nothing was run under load."}, "<svg width"},
		{"no-explore", func(r *results.Run) { r.Explorations = nil }, usual, []string{"ok under load"}, `<td class="pass"`},
		{"injected", func(r *results.Run) {
			for _, c := range reporttest.Rivals() {
				r.Cells = append(r.Cells, c.Cell(history.LostReply, reporttest.Load(64)))
			}
		}, usual, []string{"with lost-reply injected", "FAILS UNDER LOST-REPLY", "lua-once reached", "change in goodput"}, "naive reached"},
		{"broken claim", func(r *results.Run) { r.Strategies[1].Claims = []history.Hazard{history.LostReply} }, usual,
			[]string{`class="alert violation"`, "which breaks its claim", "how it breaks</a>"}, "Every claim"},
		{"diagnosed", func(r *results.Run) { *r = *reporttest.Diagnosed("") }, "answer safety caveats counterexamples code method", []string{
			"not applicable", "from 140 scenarios", "seeded sample", "Its lease is 30s", "Its key never expires.", "this does the harm",
			"{key}: 1 → missing", "The lease ended before GET.", "Set the option renew.", "bench list counter/lua",
		}, "Every claim"},
		{"interrupted", func(r *results.Run) {
			r.Stopped = "interrupted"
			r.Cells[1].Repeats = r.Cells[1].Repeats[:1]
			r.Cells[1].Derive()
			r.Cells = r.Cells[:2]
		}, usual, []string{"The run stopped early: interrupted."}, "Every claim"},
		{"only errors", func(r *results.Run) {
			for i := range r.Cells {
				r.Cells[i] = reporttest.Contestant{Name: r.Cells[i].Strategy}.Cell(history.Contention, reporttest.Load(64))
				r.Cells[i].Verdict, r.Cells[i].Errors = checker.Undecided, map[string]int64{"OOM": 7}
			}
		}, usual, []string{"No strategy can be ranked here.", "7 OOM"}, "Use "},
		{"all skipped", func(r *results.Run) {
			r.Explorations = nil
			for i, c := range r.Cells {
				r.Cells[i] = results.Cell{Subject: c.Subject, Setting: c.Setting, Result: checker.Result{Verdict: checker.Skipped, Explanation: "needs Redis 8.4"}}
			}
		}, "answer safety goodput code method", []string{"needs Redis 8.4", "This run checked nothing."}, "<svg width"},
		{"empty", func(r *results.Run) { *r = results.Run{} }, "answer safety code method", []string{"Nothing was put to the test"}, "Every claim"},
	} {
		t.Run(test.name, func(t *testing.T) {
			run := reporttest.Run(reporttest.Rivals(), reporttest.Load(64))
			test.change(run)
			page := render(t, run)
			if got := strings.Join(captures(`<section id="(\w+)"`, page), " "); got != test.sections {
				t.Errorf("sections are %q, want %q", got, test.sections)
			}
			text, says := html.UnescapeString(page), append([]string{run.Standing().Summary()}, test.says...)
			for _, a := range analysis.Of(run) {
				says = append(append(says, a.Recommendation.Headline), a.Recommendation.Details...)
			}
			for _, want := range says {
				if !strings.Contains(text, want) {
					t.Errorf("the page lacks %q", want)
				}
			}
			for _, unwanted := range []string{test.never, "ZgotmplZ", "NaN", "Inf,", "%!"} {
				if strings.Contains(page, unwanted) {
					t.Errorf("the page holds %q", unwanted)
				}
			}
			for _, anchor := range captures(`href="#([^"]*)"`, page) {
				if n := strings.Count(page, ` id="`+anchor+`"`); n != 1 {
					t.Errorf("a link to %q has %d targets", anchor, n)
				}
			}
		})
	}
}

func TestEveryViolationLinksToItsOwnEvidence(t *testing.T) {
	run := reporttest.Run(reporttest.Rivals(), reporttest.Load(64))
	// A lease that ran out under plain load counts against expiry.
	late := &run.Cells[4]
	late.Result, late.ChargedTo = checker.Result{Verdict: checker.Violation}, history.Expiry
	a, err := newArticle(run)
	if err != nil {
		t.Fatal(err)
	}
	linked := 0
	for _, r := range a.Chapters[0].Rows {
		for _, m := range r.Marks {
			if m.Verdict != checker.Violation {
				continue
			}
			linked++
			want := m.Hazard
			if r.Name.Text == "naive" {
				want = history.Contention
			}
			if e := m.Evidence; e == nil || e.Name != r.Name || e.Hazard != want {
				t.Errorf("%s under %s links to %+v", r.Name.Text, m.Hazard, e)
			}
		}
	}
	if linked != 8 {
		t.Errorf("%d violations, want 8", linked)
	}
}

func TestPicturesShareTheirScriptAndStayWhole(t *testing.T) {
	a, err := newArticle(reporttest.Run(reporttest.Rivals(), reporttest.Load(64)))
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range a.Chapters[0].Failures {
		var whole strings.Builder
		if err := f.Counterexample.WritePicture(&whole); err != nil {
			t.Fatal(err)
		}
		ending := a.Pictures.Endings[f.Anchor]
		if a.Pictures.Opening+ending != whole.String() {
			t.Errorf("%s is not porcupine's page", f.Anchor)
		}
		if len(ending) > whole.Len()/10 {
			t.Errorf("%s keeps %d of %d bytes to itself", f.Anchor, len(ending), whole.Len())
		}
	}
}

func TestTimelineKeepsOrderAndOverlap(t *testing.T) {
	var f failure
	f.Counterexample = &checker.Counterexample{Ops: []checker.Shown{
		{Call: 3e12, Return: 3e12 + 1}, {Call: 0, Return: 5}, {Call: 5, Return: 9},
	}}
	for i, want := range [][2]int{{0, 25}, {25, 50}, {75, 100}} {
		if s := f.Timeline()[i]; [2]int{s.From, s.To} != want {
			t.Errorf("span %d runs from %d to %d, want %v", i, s.From, s.To, want)
		}
	}
}

func TestControlCharactersAreSpelledOut(t *testing.T) {
	page := render(t, reporttest.Run([]reporttest.Contestant{{Name: reporttest.Hostile, Goodput: 10, Fails: history.Contention}}, reporttest.Load(1)))
	if strings.ContainsAny(page, "\x00\x1b\u202e\r") {
		t.Error("a control character reached the page")
	}
	if !strings.Contains(page, "\n\treturn 1") {
		t.Error("code lost its line break or its tab")
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestErrors(t *testing.T) {
	run := reporttest.Run(reporttest.Rivals(), reporttest.Load(64))
	if err := Write(fullDisk{}, run); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("a failed write gave %v", err)
	}
	run.Cells[1].Latency.HDR = "damaged"
	if err := Write(io.Discard, run); err == nil || !strings.Contains(err.Error(), "counter/watch") {
		t.Errorf("a damaged histogram gave %v", err)
	}
}

func BenchmarkWrite(b *testing.B) {
	run := reporttest.Run(reporttest.Rivals(), reporttest.Load(64))
	for b.Loop() {
		render(b, run)
	}
}

func TestReplayShowsItsScheduleAndNoMatrix(t *testing.T) {
	run := reporttest.Run(reporttest.Rivals()[:1])
	run.Replayed, run.Explorations = true, run.Explorations[:1]
	run.Explorations[0].Counterexample.Ops[0].Pending = true
	broken := render(t, run)
	run.Explorations[0].Result = checker.Result{Verdict: checker.Pass}
	for want, page := range map[string]string{"in flight, and helps in no place": broken, "does not break counter/naive": render(t, run)} {
		if !strings.Contains(page, want) || !strings.Contains(page, "time passes") || strings.Contains(page, `id="safety"`) {
			t.Errorf("want %q and the schedule, without the matrix", want)
		}
	}
}
