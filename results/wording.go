package results

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"al.essio.dev/pkg/shellescape"
	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// FormatCount gives an exact count: "1,412".
func FormatCount[N ~int | ~int64](n N) string { return humanize.Comma(int64(n)) }

// Plural gives a count with its noun: "1 key", "64 clients".
func Plural[N ~int | ~int64](n N, noun string) string {
	return FormatCount(n) + " " + english.PluralWord(int(n), noun, "")
}

// FormatNumber gives a measured figure to three significant digits: "121,000", "2.35".
func FormatNumber(x float64) string { return humanize.Commaf(threeDigits(x)) }

func threeDigits(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 2, 64), 64) // parses what was just written
	return rounded
}

// FormatDuration gives a duration to three significant digits: "480 µs", "1.25 ms".
func FormatDuration(d time.Duration) string {
	value := threeDigits(float64(d))
	for _, unit := range []string{"ns", "µs", "ms"} {
		if value < 1000 {
			return FormatNumber(value) + " " + unit
		}
		value /= 1000
	}
	return FormatNumber(value) + " s"
}

// FormatPercent gives a share, where 1 is everything: "12%", "0.5%".
func FormatPercent(share float64) string {
	percent := share * 100
	if math.Abs(percent) >= 1 {
		percent = math.Round(percent)
	}
	return FormatNumber(percent) + "%"
}

// FormatChange gives the ratio of after to before: "-12%", "+40%", "×3.5".
func FormatChange(ratio float64) string {
	switch percent := math.Round((ratio - 1) * 100); {
	case ratio >= 2:
		return "×" + FormatNumber(math.Round(ratio*10)/10)
	case percent > 0:
		return "+" + FormatNumber(percent) + "%"
	case percent < 0:
		return FormatNumber(percent) + "%"
	}
	return "0%"
}

// FormatSpread gives the far end of a cell's interval of goodput: "±4%". It may be empty.
func FormatSpread(f Figures) string {
	if f.GoodputInterval == nil || f.Goodput == 0 {
		return ""
	}
	spread := max(f.GoodputInterval.High-f.Goodput, f.Goodput-f.GoodputInterval.Low) / f.Goodput
	return "±" + FormatPercent(math.Ceil(spread*100)/100)
}

// FormatList gives "a, b and c".
func FormatList[S ~string](items []S) string { return series(items, "and") }

func formatChoice[S ~string](items []S) string { return series(items, "or") }

func series[S ~string](items []S, conjunction string) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = string(item)
	}
	return english.WordSeries(words, conjunction)
}

// because ends a statement with its reason, if there is one.
func because(statement, reason string) string {
	if reason != "" {
		statement += ": " + strings.TrimSuffix(reason, ".")
	}
	return statement + "."
}

// ShellCommand quotes arguments so that a POSIX shell reads them back unchanged.
func ShellCommand(args ...string) string { return shellescape.QuoteCommand(args) }

// Printable spells out, as Go would, whatever could steer a terminal or break
// a line: control characters and changes of writing direction.
func Printable(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Sentence gives an explanation its capital and its full stop.
func Sentence(text string) string {
	// A name such as "add(1)" or "lock/lua" keeps its spelling.
	if word, _, _ := strings.Cut(text, " "); !strings.ContainsAny(word, "(/") {
		text = capitalized(text)
	}
	return strings.TrimSuffix(text, ".") + "."
}

func capitalized(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}
