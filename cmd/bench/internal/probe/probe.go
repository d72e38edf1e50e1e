// Package probe shows how a server treats transactions, scripts and pipelines.
// Each probe is a short live experiment, whose conclusion is chosen by the
// replies and never by the server's name or version.
package probe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/suggest"
	"github.com/atombench/atombench/results"
)

// Probe is one question, and the experiment that answers it.
type Probe struct {
	topic, name, question string
	// disturbs says what the experiment would do to a server that is in use. Such
	// an experiment starts its own, and is skipped when the user has named one.
	disturbs   string
	experiment func(*lab) Outcome
}

var topics = []struct {
	name   string
	probes []Probe
}{
	{"transactions", transactionProbes},
	{"scripts", scriptProbes},
	{"script-cache", cacheProbes},
	{"long-scripts", longScriptProbes},
	{"pipelines", pipelineProbes},
	{"cluster", clusterProbes},
}

// Names lists what Select accepts: each topic, followed by its probes as topic/name.
func Names() []string {
	var names []string
	for _, topic := range topics {
		names = append(names, topic.name)
		for _, p := range topic.probes {
			names = append(names, topic.name+"/"+p.name)
		}
	}
	return names
}

// Select returns the named topics and probes in their usual order; with no names, all.
func Select(names []string) ([]Probe, error) {
	wanted := map[string]bool{}
	for _, name := range names {
		if !slices.Contains(Names(), strings.ToLower(name)) {
			return nil, unknown(name)
		}
		wanted[strings.ToLower(name)] = true
	}
	var selected []Probe
	for _, topic := range topics {
		for _, p := range topic.probes {
			p.topic = topic.name
			if len(names) == 0 || wanted[p.topic] || wanted[p.topic+"/"+p.name] {
				selected = append(selected, p)
			}
		}
	}
	return selected, nil
}

func unknown(name string) error {
	isProbe := strings.Contains(name, "/")
	alike := slices.DeleteFunc(Names(), func(known string) bool { return strings.Contains(known, "/") != isProbe })
	if isProbe {
		return suggest.Unknown("probe", name, alike)
	}
	return suggest.Unknown("topic", name, alike)
}

// Target is where probes run.
type Target struct {
	Server *server.Server
	// Prefix starts every key that is written.
	Prefix string
	// Binary is the program for the further private servers that some probes start.
	Binary string
	// AllowEviction goes on although the user's server may have too little memory left.
	AllowEviction bool
}

// probeBytes is more than the probes' keys, connections and pipelines take on a server.
const probeBytes = 4 << 20

// Run runs the probes in turn and removes their keys. The report holds those
// that finished, also when there is an error.
func Run(ctx context.Context, target Target, probes []Probe) (report *Report, err error) {
	srv, runID := target.Server, server.NewRunID()
	report = &Report{
		Server:    results.Server{Name: srv.Name, Version: srv.Version, Private: srv.Private, Primaries: srv.Primaries()},
		KeyPrefix: target.Prefix + runID + ":",
	}
	if !srv.Private && !target.AllowEviction {
		err = srv.RequireRoom(probeBytes)
	}
	if err = cmp.Or(err, srv.RequireTidying(report.KeyPrefix)); err != nil {
		return report, err
	}
	stopHeartbeat := srv.Heartbeat(target.Prefix, runID)
	defer func() {
		stopHeartbeat()
		if _, left := srv.DeleteKeys(report.KeyPrefix); left != nil && err == nil {
			err = fmt.Errorf("cannot remove the keys under %q: %w", report.KeyPrefix, left)
		}
	}()
	for _, p := range probes {
		finding, err := p.run(ctx, target, report.KeyPrefix)
		if err != nil {
			return report, fmt.Errorf("probe %s/%s: %w", p.topic, p.name, err)
		}
		report.Findings = append(report.Findings, finding)
	}
	return report, nil
}

func (p Probe) run(ctx context.Context, target Target, keyPrefix string) (Finding, error) {
	finding := Finding{Topic: p.topic, Name: p.name, Question: p.question, Steps: []Step{}}
	if p.disturbs != "" && !target.Server.Private {
		finding.Outcome = skipped("It " + p.disturbs + ", so it runs on a private server only.")
		return finding, nil
	}
	l := newLab(ctx, target, keyPrefix, p.name)
	outcome, err := l.conduct(p.experiment)
	finding.Outcome = outcome
	finding.Steps = append(finding.Steps, l.steps...)
	return finding, err
}
