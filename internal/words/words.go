// Package words puts numbers, lists and sentences into the form that every report uses.
package words

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/samber/lo"
)

// Count gives an exact count: "1,412".
func Count[N ~int | ~int64](n N) string { return humanize.Comma(int64(n)) }

// Plural gives a count with its noun: "1 key", "64 clients".
func Plural[N ~int | ~int64](n N, noun string) string {
	return Count(n) + " " + english.PluralWord(int(n), noun, "")
}

// Number gives a measured figure to three significant digits: "121,000", "2.35".
func Number(x float64) string { return humanize.Commaf(threeDigits(x)) }

func threeDigits(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 2, 64), 64) // parses what was just written
	return rounded
}

// Duration gives a duration to three significant digits: "480 µs", "1.25 ms".
func Duration(d time.Duration) string {
	value := threeDigits(float64(d))
	for _, unit := range []string{"ns", "µs", "ms"} {
		if value < 1000 {
			return Number(value) + " " + unit
		}
		value /= 1000
	}
	return Number(value) + " s"
}

// Percent gives a share, where 1 is everything: "12%", "0.5%".
func Percent(share float64) string {
	percent := share * 100
	if math.Abs(percent) >= 1 {
		percent = math.Round(percent)
	}
	return Number(percent) + "%"
}

// Change gives the ratio of after to before: "-12%", "+40%", "×3.5".
func Change(ratio float64) string {
	switch percent := math.Round((ratio - 1) * 100); {
	case ratio >= 2:
		return "×" + Number(math.Round(ratio*10)/10)
	case percent > 0:
		return "+" + Number(percent) + "%"
	case percent < 0:
		return Number(percent) + "%"
	}
	return "0%"
}

// List gives "a, b and c".
func List[S ~string](items []S) string { return series(items, "and") }

// Choice gives "a, b or c".
func Choice[S ~string](items []S) string { return series(items, "or") }

func series[S ~string](items []S, conjunction string) string {
	return english.WordSeries(lo.Map(items, func(item S, _ int) string { return string(item) }), conjunction)
}

// Because ends a statement with its reason, if there is one.
func Because(statement, reason string) string {
	if reason != "" {
		statement += ": " + strings.TrimSuffix(reason, ".")
	}
	return statement + "."
}

// Printable spells out, as Go would, whatever could steer a terminal or break
// a line: control characters and changes of writing direction.
func Printable(text string) string { return printableBut(text, "") }

// PrintableLines does the same, but keeps newlines and tabs.
func PrintableLines(text string) string { return printableBut(text, "\n\t") }

func printableBut(text, kept string) string {
	var b strings.Builder
	b.Grow(len(text))
	for _, r := range text {
		plain := ' ' <= r && r <= '~' // It spares nearly all the search of four tables.
		if plain || strings.ContainsRune(kept, r) || !unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}

// Sentence gives an explanation its capital and its full stop.
func Sentence(text string) string {
	// A name such as "add(1)" or "lock/lua" keeps its spelling.
	if word, _, _ := strings.Cut(text, " "); !strings.ContainsAny(word, "(/") {
		text = Capitalized(text)
	}
	return strings.TrimSuffix(text, ".") + "."
}

// Capitalized starts the text with a capital.
func Capitalized(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}

// Tally gives counts by kind: "3 OOM, 12 timeout".
func Tally(counts map[string]int64) string {
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, Count(counts[kind])+" "+kind)
	}
	return strings.Join(parts, ", ")
}

// Brief is Duration without the space before the unit, for which tables have no room.
func Brief(d time.Duration) string { return strings.ReplaceAll(Duration(d), " ", "") }
