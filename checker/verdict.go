package checker

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// Verdict is the outcome of a check. The zero value is none of them, so a check
// that never ran cannot be taken for a pass.
type Verdict string

// Only Pass is a pass.
const (
	Pass      Verdict = "pass"
	Violation Verdict = "violation"
	// Undecided means out of budget, or too little evidence.
	Undecided Verdict = "undecided"
	// Skipped means that this server or setting could not run it.
	Skipped Verdict = "skipped"
)

var bestToWorst = []Verdict{Pass, Skipped, Undecided, Violation}

// Worst returns the graver of two verdicts. The zero value yields to any other.
func Worst(a, b Verdict) Verdict {
	if slices.Index(bestToWorst, b) > slices.Index(bestToWorst, a) {
		return b
	}
	return a
}

// Result is a verdict with its grounds.
type Result struct {
	Verdict Verdict `json:"verdict"`
	// Harm names a violation in a word or two: "two holders", "oversold".
	Harm string `json:"harm,omitempty"`
	// Explanation is one sentence: what went wrong, or why there is no verdict.
	Explanation    string          `json:"explanation,omitempty"`
	Counterexample *Counterexample `json:"counterexample,omitempty"`
	Damage         []Damage        `json:"damage,omitempty"`
}

// Join adds the result of another key, round or shard. The worst verdict wins,
// the first grounds given for it are kept, and damage adds up.
func (r Result) Join(other Result) Result {
	damage := slices.Clone(r.Damage)
	for _, d := range other.Damage {
		if i := slices.IndexFunc(damage, func(e Damage) bool { return e.What == d.What }); i >= 0 {
			damage[i].Count += d.Count
		} else {
			damage = append(damage, d)
		}
	}
	if Worst(r.Verdict, other.Verdict) != r.Verdict {
		r = other
	}
	r.Damage = damage
	return r
}

// Damage is what an audit counted: 212 "units oversold".
type Damage struct {
	Count int64  `json:"count"`
	What  string `json:"what"`
}

// Counterexample is the few operations that show a violation.
type Counterexample struct {
	Key string `json:"key"`
	// Start describes the state before the first operation.
	Start string `json:"start,omitempty"`
	// Ops are in the order in which they can have taken effect, up to the culprit.
	Ops []Shown `json:"ops"`
}

// Shown is an operation in words.
type Shown struct {
	Client int `json:"client"`
	// Name is what the history file called the client, if not by its number.
	Name string `json:"name,omitempty"`
	// Call and Return are nanoseconds from the counterexample's earliest call.
	Call   int64 `json:"call"`
	Return int64 `json:"return"`
	// Unknown marks an operation that never returned. It is cut off at both ends of the counterexample.
	Unknown bool `json:"unknown,omitempty"`
	// Text is the operation with its reply: "reserve(2) → ok, 8 left".
	Text string `json:"text"`
	// After describes the state that it left, where it could take effect.
	After string `json:"after,omitempty"`
	// Pending marks another write in flight, which does not help in any place.
	Pending bool `json:"pending,omitempty"`
	// Culprit marks the operation that no order explains.
	Culprit bool `json:"culprit,omitempty"`
}

// Who is the client's name, or else its number.
func (s Shown) Who() string { return cmp.Or(s.Name, strconv.Itoa(s.Client)) }

func (s Shown) String() string { return fmt.Sprintf("client %s: %s", s.Who(), s.Text) }
