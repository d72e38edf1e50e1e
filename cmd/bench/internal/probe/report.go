package probe

import (
	"slices"

	"github.com/atombench/atombench/results"
)

// Report is what the probes found on one server.
type Report struct {
	Server results.Server `json:"server"`
	// KeyPrefix starts every key that was written. Steps show keys without it.
	KeyPrefix string    `json:"key_prefix"`
	Findings  []Finding `json:"probes"`
}

// Status says whether a probe came to a conclusion.
type Status string

// The statuses of a finding.
const (
	// Observed replies were one of the behaviours that the probe can interpret.
	Observed Status = "observed"
	// Unexpected replies were none of them.
	Unexpected Status = "unexpected"
	// Skipped probes would have disturbed the server, or were refused by it.
	Skipped Status = "skipped"
)

// Finding is one experiment as it ran.
type Finding struct {
	Topic    string `json:"topic"`
	Name     string `json:"name"`
	Question string `json:"question"`
	Steps    []Step `json:"steps"`
	Outcome
}

// Outcome is what an experiment made of its replies.
type Outcome struct {
	Status Status `json:"status"`
	// Behaviour names what was observed, so that two servers can be compared: "frozen", "advances".
	Behaviour string `json:"behaviour,omitempty"`
	// Conclusion is what follows for an application, or why there is none.
	Conclusion string `json:"conclusion"`
}

// Step is what a client sent and got back, or else a note on what happened between commands.
type Step struct {
	Client string `json:"client,omitempty"`
	Sent   string `json:"sent,omitempty"`
	Reply  string `json:"reply,omitempty"`
	Note   string `json:"note,omitempty"`
}

// Count is how many findings have this status.
func (r *Report) Count(status Status) int {
	other := func(f Finding) bool { return f.Status != status }
	return len(slices.DeleteFunc(slices.Clone(r.Findings), other))
}

var unexpected = Outcome{
	Status:     Unexpected,
	Conclusion: "These replies fit no behaviour that this probe knows, so it draws no conclusion.",
}

func observed(behaviour, conclusion string) Outcome {
	return Outcome{Status: Observed, Behaviour: behaviour, Conclusion: conclusion}
}

// observedIf ends an experiment that knows one behaviour only.
func observedIf(seen bool, behaviour, conclusion string) Outcome {
	if !seen {
		return unexpected
	}
	return observed(behaviour, conclusion)
}

func skipped(reason string) Outcome { return Outcome{Status: Skipped, Conclusion: reason} }
