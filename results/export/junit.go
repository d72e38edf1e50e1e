package export

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/atombench/atombench/checker"
	"github.com/atombench/atombench/internal/words"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/results/internal/prose"
)

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTally
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitTally
	// Jenkins's schema allows this count on a suite, and not on the whole report.
	Skipped int         `xml:"skipped,attr"`
	Cases   []junitCase `xml:"testcase"`
}

type junitTally struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Seconds float64       `xml:"time,attr"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// WriteJUnit writes a test case for each cell and exploration, in step with the
// exit status: a broken claim is a failure, and an undecided one an error. What
// fails where nothing is claimed is skipped, as an expected failure is elsewhere.
func WriteJUnit(w io.Writer, run *results.Run) error {
	report := junitReport{junitTally: junitTally{Name: "atombench"}}
	for i := range run.Cells {
		cell := &run.Cells[i]
		binding := run.Claims(cell.ChargedSubject()) || (cell.Verdict == checker.Undecided && cell.Erred())
		c := newCase(cell.Subject, "load, "+cell.Label(), cell.Result, binding, clash(cell.Counterexample))
		c.Seconds = float64(cell.Busy.Milliseconds()) / 1000
		report.add(cell.Workload, c)
	}
	for _, e := range run.Explorations {
		f := results.Finding{Subject: e.Subject, Exploration: &e}
		detail := lo.Compact(slices.Concat(prose.Schedule(e.Transcript), prose.Why(f), []string{prose.Survivor(f)}))
		c := newCase(e.Subject, "exploration", e.Result, run.Claims(e.Subject), detail)
		if e.NotApplicable && e.Verdict == checker.Pass {
			c.Output = "not applicable: the hazard had nowhere to strike"
		}
		report.add(e.Workload, c)
	}
	for _, alike := range lo.PartitionBy(run.Caveats, func(c results.Caveat) string { return c.Name() + " " + string(c.Kind) }) {
		report.add(alike[0].Workload, caveatCase(alike, run.Strict))
	}
	// A run can be undecided with no case to show for it, as when it stopped early.
	if standing := run.Standing(); standing.Verdict == checker.Undecided && report.Errors == 0 {
		report.add("run", junitCase{Class: "run", Name: "completed", Error: &junitMessage{Message: words.Printable(strings.Join(standing.Undecided, " "))}})
	}
	document, err := xml.MarshalIndent(report, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, document)
	}
	return err
}

func newCase(subject results.Subject, how string, result checker.Result, binding bool, detail []string) junitCase {
	c := junitCase{
		Class: words.Printable(subject.Workload + "." + subject.Strategy),
		Name:  words.Printable(fmt.Sprintf("%s under %s (%s)", subject.Name(), subject.Hazard, how)),
	}
	detail = lo.Map(detail, func(line string, _ int) string { return words.Printable(line) })
	grounds := slices.DeleteFunc([]string{string(result.Verdict), result.Harm, result.Explanation}, func(s string) bool { return s == "" })
	message := &junitMessage{words.Printable(strings.Join(grounds, ": ")), strings.Join(detail, "\n")}
	switch {
	case result.Verdict == checker.Pass:
	case result.Verdict == checker.Skipped:
		c.Skipped = message
	case !binding:
		message.Message = "not claimed; " + message.Message
		c.Skipped = message
	case result.Verdict == checker.Violation:
		c.Failure = message
	default:
		c.Error = message
	}
	return c
}

// caveatCase is for one strategy's caveats of one kind, which fail only a strict run.
func caveatCase(caveats []results.Caveat, strict bool) junitCase {
	first := caveats[0]
	c := junitCase{Class: words.Printable(first.Workload + "." + first.Strategy), Name: words.Printable(fmt.Sprintf("%s has no caveat (%s)", first.Name(), first.Kind))}
	message := &junitMessage{Message: words.Printable(strings.Join(prose.Caveats(caveats), " "))}
	if strict {
		c.Failure = message
	} else {
		c.Skipped = message
	}
	return c
}

func (r *junitReport) add(suite string, c junitCase) {
	suite = words.Printable(suite)
	i := slices.IndexFunc(r.Suites, func(s *junitSuite) bool { return s.Name == suite })
	if i < 0 {
		i = len(r.Suites)
		r.Suites = append(r.Suites, &junitSuite{junitTally: junitTally{Name: suite}})
	}
	r.Suites[i].Cases = append(r.Suites[i].Cases, c)
	r.Suites[i].count(c)
	r.count(c)
	if c.Skipped != nil {
		r.Suites[i].Skipped++
	}
}

func (t *junitTally) count(c junitCase) {
	t.Tests++
	switch {
	case c.Failure != nil:
		t.Failures++
	case c.Error != nil:
		t.Errors++
	}
}

func clash(c *checker.Counterexample) []string {
	return lo.Map(lo.FromPtr(c).Ops, func(op checker.Shown, _ int) string { return op.String() })
}
