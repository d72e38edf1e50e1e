package charts

import (
	"encoding/xml"
	"errors"
	"fmt"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/plot/vg"
	"pgregory.net/rapid"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/reporttest"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
)

// element is a path or a text of an SVG.
type element struct {
	Style string  `xml:"style,attr"`
	Path  string  `xml:"d,attr"`
	Y     float64 `xml:"y,attr"`
	Text  string  `xml:",chardata"`
}

// parse fails the test unless the SVG is well-formed, and drawn at finite places.
func parse(t rapid.TB, svg string) []element {
	t.Helper()
	var elements []element
	decoder := xml.NewDecoder(strings.NewReader(svg))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return elements
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local != "svg" && start.Name.Local != "g" {
			var e element
			err = decoder.DecodeElement(&e, &start)
			if !slices.Contains([]string{"path", "text"}, start.Name.Local) || strings.Contains(e.Path, "NaN") || strings.Contains(e.Path, "Inf") {
				t.Fatalf("the chart holds %s %+v", start.Name.Local, e)
			}
			elements = append(elements, e)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func chartsOf(t rapid.TB, run *results.Run) ([]Chart, Palette) {
	t.Helper()
	analyses := analysis.Of(run)
	palette := NewPalette(analyses)
	all, err := Of(analyses[0], palette)
	if err != nil {
		t.Fatal(err)
	}
	return all, palette
}

func drawn(t rapid.TB, c Chart, width Width) []element {
	t.Helper()
	svg, err := c.Inline(width)
	if err != nil {
		t.Fatal(err)
	}
	return parse(t, svg)
}

func TestAnUnsafeStrategyIsNeverDrawnAsAWinner(t *testing.T) {
	all, palette := chartsOf(t, reporttest.Run(reporttest.Rivals(), reporttest.Load(1), reporttest.Load(64)))
	for _, c := range all {
		elements := drawn(t, c, Narrow)
		find := func(text string) element {
			i := slices.IndexFunc(elements, func(e element) bool { return e.Text == text })
			if i < 0 {
				t.Fatalf("%s lacks %q", c.Title, text)
			}
			return elements[i]
		}
		// SVG counts downwards.
		if heading := find("UNSAFE, SO NOT RANKED"); find("watch").Y > heading.Y || find("naive").Y < heading.Y {
			t.Errorf("%s: naive is not under its own heading, below the slowest safe strategy", c.Title)
		}
		if strings.Contains(find("naive").Style, "bold") {
			t.Errorf("%s: naive is in bold", c.Title)
		}
		if c.Kind != Goodput {
			continue
		}
		for name, winner := range map[string]bool{"lua": true, "function": true, "lua-once": false} {
			if strings.Contains(find(name).Style, "bold") != winner {
				t.Errorf("%s in bold: want %t", name, winner)
			}
		}
		for name, solid := range map[string]bool{"lua": true, "naive": false} {
			if slices.ContainsFunc(elements, func(e element) bool { return e.Style == "fill:"+palette.Colour(name) }) != solid {
				t.Errorf("%s has a solid bar: want %t", name, solid)
			}
		}
	}
}

func TestBarsAndWhiskersAreToScale(t *testing.T) {
	run := reporttest.Run(reporttest.Rivals(), reporttest.Load(64))
	lua, once := &run.Cells[2], &run.Cells[4]
	lua.Goodput, lua.GoodputInterval = 100_000, &results.Interval{Low: 80_000, High: 110_000}
	once.Goodput = 25_000
	all, palette := chartsOf(t, run)
	elements := drawn(t, all[0], Wide)
	// first returns where the first stroke of a shape starts and ends.
	first := func(style string) (from, to float64) {
		var y float64
		path := elements[slices.IndexFunc(elements, func(e element) bool { return strings.Contains(e.Style, style) })].Path
		if _, err := fmt.Sscanf(path, "M%g,%gL%g", &from, &y, &to); err != nil {
			t.Fatal(err)
		}
		return from, to
	}
	zero, full := first("fill:" + palette.Colour("lua"))
	_, quarter := first("fill:" + palette.Colour("lua-once"))
	low, high := first("stroke:var(--ink)")
	for want, x := range map[string]float64{"0.25": quarter, "0.80": low, "1.10": high} {
		if got := fmt.Sprintf("%.2f", (x-zero)/(full-zero)); got != want {
			t.Errorf("drawn at %s of the winner's bar, want %s", got, want)
		}
	}
}

func TestSweepsAlongSeveralAxes(t *testing.T) {
	var settings []results.Setting
	for _, rtt := range []time.Duration{time.Millisecond, 0} {
		for _, clients := range []int{64, 1, 8} {
			setting := reporttest.Load(clients)
			setting.RTT = rtt
			settings = append(settings, setting)
		}
	}
	all, _ := chartsOf(t, reporttest.Run(reporttest.Rivals(), settings...))
	var titles []string
	for _, c := range all {
		if c.Kind == Scaling && strings.Contains(c.Title, "goodput") {
			titles = append(titles, c.Title)
			line := c.drawing.(curves).panels[0].curves[0]
			if !slices.IsSortedFunc(line.points, func(a, b point) int { return int(a.x - b.x) }) {
				t.Errorf("%s doubles back: %v", c.Title, line.points)
			}
		}
	}
	want := []string{
		"counter: goodput by clients (1 ms round trip)",
		"counter: goodput by clients (no added round trip)",
		"counter: goodput by round trip (8 clients)",
	}
	if !slices.Equal(titles, want) {
		t.Errorf("got %q, want %q", titles, want)
	}
}

func TestACollapseStaysOnItsCurve(t *testing.T) {
	run := reporttest.Run(reporttest.Rivals()[1:3], reporttest.Load(1), reporttest.Load(64))
	run.Cells[1].Goodput, run.Cells[1].GoodputInterval = 0, nil
	all, _ := chartsOf(t, run)
	panels := all[slices.IndexFunc(all, func(c Chart) bool { return c.Kind == Scaling })].drawing.(curves).panels
	if watch := panels[0].curves[1]; len(panels) != 1 || watch.name != "watch" || watch.end() != exact(64, 0) {
		t.Errorf("got %+v", panels)
	}
}

func TestAnyRunCanBeDrawn(t *testing.T) {
	contestant := rapid.Custom(func(t *rapid.T) reporttest.Contestant {
		return reporttest.Contestant{
			Name:    rapid.OneOf(rapid.StringN(1, 30, -1), rapid.Just(reporttest.Hostile), rapid.Just("\uffff")).Draw(t, "name"),
			Goodput: rapid.SampledFrom([]float64{0, 0.3, 1, 1000, 5e6}).Draw(t, "goodput"),
			Fails:   rapid.SampledFrom([]history.Hazard{"", history.Contention, history.LostReply}).Draw(t, "fails"),
		}
	})
	setting := rapid.Custom(func(t *rapid.T) results.Setting {
		s := reporttest.Load(rapid.SampledFrom([]int{0, 1, 2000}).Draw(t, "clients"))
		s.Rate = rapid.SampledFrom([]int{0, 50_000}).Draw(t, "rate")
		return s
	})
	for seed := range 15 {
		run := reporttest.Run(
			rapid.SliceOfNDistinct(contestant, 1, 3, func(c reporttest.Contestant) string { return c.Name }).Example(seed),
			rapid.SliceOfNDistinct(setting, 1, 3, rapid.ID).Example(seed)...)
		switch first := &run.Cells[0]; seed % 3 {
		case 0:
			first.Verdict = checker.Skipped
		case 1:
			single := results.NewHistogram()
			single.Record(0)
			first.Verdict, first.Latency, first.GoodputInterval = checker.Undecided, single.Latency(), nil
		}
		all, _ := chartsOf(t, run)
		for _, c := range all {
			if len(drawn(t, c, Narrow)) == 0 {
				t.Errorf("seed %d: %s is empty", seed, c.Title)
			}
		}
	}
}

func TestRivalsNeverLookAlike(t *testing.T) {
	contestants := reporttest.Rivals()
	for i := range 15 {
		contestants = append(contestants, reporttest.Contestant{Name: fmt.Sprint("recipe-", i)})
	}
	palette := NewPalette(analysis.Of(reporttest.Run(contestants)))
	owners := map[look]string{}
	for _, c := range contestants {
		l := palette[c.Name]
		l.marker %= len(markers)
		if owner, taken := owners[l]; taken {
			t.Errorf("%s looks like %s", c.Name, owner)
		}
		owners[l] = c.Name
	}
	if alone := NewPalette(analysis.Of(reporttest.Run(contestants[2:3]))); alone.Colour("lua") != palette.Colour("lua") {
		t.Error("the colour of lua depends on its rivals")
	}
}

func TestNamesOfCurvesNeverOverlap(t *testing.T) {
	const top = 14 * lineHeight
	heights := rapid.SliceOfN(rapid.Map(rapid.IntRange(0, int(top)), func(y int) vg.Length { return vg.Length(y) }), 1, 14)
	for seed := range 200 {
		wanted := slices.Sorted(slices.Values(heights.Example(seed)))
		below := -lineHeight
		for _, y := range spread(wanted, 0, top) {
			if y-below < lineHeight || y > top {
				t.Fatalf("%v were placed at %v", wanted, spread(wanted, 0, top))
			}
			below = y
		}
	}
}

func TestWriteFiles(t *testing.T) {
	run := reporttest.Run([]reporttest.Contestant{{Name: reporttest.Hostile, Goodput: 10}}, reporttest.Load(4))
	run.Strategies, run.Explorations = nil, nil
	run.Cells[0].Workload = "../a\x01<b>"
	dir := filepath.Join(t.TempDir(), "new")
	files, err := WriteFiles(dir, run)
	if err != nil || len(files) != 3 {
		t.Fatalf("got %d files and %v, want 3", len(files), err)
	}
	if want := filepath.Join(dir, "a-b-goodput.svg"); files[0].SVG != want {
		t.Errorf("wrote %s, want %s", files[0].SVG, want)
	}
	for _, f := range files {
		svg, err := os.ReadFile(f.SVG)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.ContainsFunc(parse(t, string(svg)), func(e element) bool { return e.Text == words.Printable(f.Title) }) {
			t.Errorf("%s lacks its title", f.SVG)
		}
		encoded, err := os.ReadFile(f.PNG)
		if err != nil {
			t.Fatal(err)
		}
		if size, err := png.DecodeConfig(strings.NewReader(string(encoded))); err != nil || size.Width < 2*int(Wide) {
			t.Errorf("%s is %d pixels wide: %v", f.PNG, size.Width, err)
		}
	}
	if _, err := WriteFiles(files[0].SVG, run); err == nil {
		t.Error("a file was accepted as the folder")
	}
}

func TestFileNamesDiffer(t *testing.T) {
	names := fileNames{}
	if a, b := names.claim("锁 goodput"), names.claim("库存 goodput"); a != "goodput" || b != "goodput-2" {
		t.Errorf("got %q and %q", a, b)
	}
}
