// Package harness runs strategies against a real server: under load, with
// every timed operation checked, and through every order of their commands
// with hazards at every point.
//
// It is the Go entry point to atombench. Implement a workload's operations as a
// [strategies.Strategy], and pass it to [NewConfig] and [Run], or from a test
// to package harnesstest.
package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/harness/internal/explore"
	"github.com/atombench/atombench/harness/internal/explore/survey"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/analysis"
	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/results"
)

// session is one run under way.
type session struct {
	Config
	groups   [][]*client.Candidate
	site     *client.Site
	explorer *explore.Explorer
	run      *results.Run
	progress Progress
	// surveys has what was found of each strategy that the server can run.
	surveys map[*client.Candidate]*survey.Findings
	// rehearsal marks the trial of a recipe that is bound for the user's server.
	rehearsal bool
	// replayed is the schedule of a replay.
	replayed *Schedule
	// peers are the sessions on Config.OtherServers. Their results go into this one's run.
	peers []*session
}

// Run measures and explores the strategies. A broken claim is no error: see [results.Run.Standing].
//
// When the context ends or the server is lost, Run returns what had finished
// together with the error. The run is nil if nothing was started.
func Run(ctx context.Context, config Config) (*results.Run, error) {
	s := &session{Config: config}
	return s.within(ctx, func(ctx context.Context) error {
		return s.withPeers(ctx, func() error {
			if s.Load != nil {
				if err := s.awaitStart(ctx); err != nil {
					return err
				}
			}
			return s.loadAndExplore(ctx)
		})
	})
}

func (s *session) loadAndExplore(ctx context.Context) error {
	s.begin()
	s.describeServers()
	for _, each := range s.sessions() {
		s.progress.Total += s.estimate(each.groups)
	}
	if s.Load != nil {
		if err := s.measure(ctx); err != nil {
			return err
		}
	}
	if s.Explore != nil {
		return s.exploreEverywhere(ctx)
	}
	return nil
}

// within gives work a server with the strategies installed and tried, and leaves nothing behind on it.
func (s *session) within(ctx context.Context, work func(context.Context) error) (run *results.Run, err error) {
	config := s.Config
	if err := config.Validate(); err != nil {
		return nil, err
	}
	ctx, conclude := config.watchLibraries(ctx)
	defer func() { run, err = conclude(run, err) }()
	s.groups, _ = config.candidates() // Validate has seen to it
	target, closeServer, err := s.openServer(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, closeServer()) }()

	if nodes := config.Server.Nodes; nodes > 0 {
		if err := target.AddNodes(ctx, server.Options{Binary: config.Server.Binary}, nodes); err != nil {
			return nil, err
		}
	}

	options, err := s.siteOptions(ctx, target)
	if err != nil {
		return nil, err
	}
	if s.site, err = client.NewSite(target, config.Server.Prefix, options); err != nil {
		return nil, err
	}
	stopHeartbeat := target.Heartbeat(config.Server.Prefix, s.site.RunID)
	defer func() {
		s.site.Finish()
		stopHeartbeat()
		err = s.tidy(err)
	}()

	s.explorer = &explore.Explorer{Bounds: NewConfig().Explore.Bounds}
	s.explorer.Site, s.explorer.Replicated = s.site, server.Options{Binary: config.Server.Binary}
	if config.Explore != nil {
		s.explorer.Bounds, s.explorer.Purpose = config.Explore.Bounds, survey.ForExploration
		s.explorer.Bounds.Depth = cmp.Or(config.Explore.Depth, explore.UsualDepth)
	}
	if s.replayed != nil {
		s.explorer.Purpose = survey.ForReplay
	}
	defer s.explorer.Close()
	surveyStart := time.Now()
	if err := s.prepare(ctx); err != nil {
		return nil, err
	}
	surveying := time.Since(surveyStart)
	err = work(ctx)
	if s.run != nil {
		s.run.Time.Total = surveying + time.Since(s.run.StartedAt)
		if s.Explore != nil {
			s.run.Time.Exploring += surveying // The survey's walks count as schedules.
		}
		if errors.Is(err, context.Canceled) {
			s.run.Stopped = "interrupted"
		} else if err != nil {
			s.run.Stopped = err.Error()
		}
		analysis.Conclude(s.run)
	}
	return s.run, err
}

func (s *session) openServer(ctx context.Context) (target *server.Server, closeIt func() error, err error) {
	if err := server.CheckPrefix(s.Server.Prefix); err != nil {
		return nil, nil, err
	}
	options := server.Options{Binary: s.Server.Binary, Cluster: s.Server.Cluster}
	switch {
	case s.Server.Address != nil:
		target, err = server.Connect(ctx, *s.Server.Address)
	case !options.Cluster && s.wantsReplica():
		pair, err := server.StartReplicated(ctx, options)
		if err != nil {
			return nil, nil, err
		}
		return pair.Primary, pair.Close, nil
	default:
		target, err = server.Start(ctx, options)
	}
	if err != nil {
		return nil, nil, err
	}
	return target, target.Close, nil
}

// wantsReplica gives all rivals the same replicated server when failover is the question, so that their costs compare.
func (s *session) wantsReplica() bool {
	needy := 0
	for _, strategy := range s.Strategies {
		if strategy.NeedsReplica {
			needy++
		}
	}
	return needy == len(s.Strategies) || s.Explore != nil && slices.Contains(s.Explore.Hazards, history.Failover) ||
		s.Load != nil && slices.Contains(s.Load.Hazards, history.Failover)
}

// tidy removes the run's keys and functions from the user's server.
func (s *session) tidy(runErr error) error {
	if s.site.Server.Private {
		return runErr
	}
	if errors.Is(runErr, client.ErrServerLost) {
		return fmt.Errorf("%w; once it is back, bench clean removes this run's keys", runErr)
	}
	if _, _, err := s.site.Server.DeleteRun(s.Server.Prefix, s.site.RunID); err != nil {
		return cmp.Or(runErr, fmt.Errorf("cannot remove this run's keys (bench clean tries again): %w", err))
	}
	return runErr
}

// prepare installs and surveys each strategy, and so stops the run at a recipe that errors, before any load.
func (s *session) prepare(ctx context.Context) error {
	s.surveys = map[*client.Candidate]*survey.Findings{}
	for _, group := range s.groups {
		for i, entered := range group {
			installed, err := entered.Install(s.site)
			if err != nil {
				return err
			}
			group[i] = installed
			if installed.Skipped != "" {
				continue
			}
			s.step("trying "+installed.String(), 0)
			found, err := s.explorer.Survey(ctx, installed)
			if err != nil {
				return err
			}
			group[i] = found.Candidate
			s.surveys[found.Candidate] = found
		}
	}
	return nil
}

// step reports what comes next, and counts its estimated time as done by the one after.
func (s *session) step(doing string, takes time.Duration) {
	s.progress.Doing = doing
	if s.Progress != nil {
		s.Progress(s.progress)
	}
	s.progress.Done += takes
}

func (s *session) checkpoint() error {
	if s.Checkpoint == nil {
		return nil
	}
	// Should the process be killed, what was saved must not look like a whole run.
	partial := *s.run
	partial.Stopped, partial.Time.Total = "the run had not finished when this was saved", time.Since(s.run.StartedAt)
	return s.Checkpoint(&partial)
}

func (s *session) explore(ctx context.Context) error {
	s.run.Bounds = &s.explorer.Bounds
	for _, e := range slices.Concat(s.groups...) {
		if e.Skipped != "" {
			s.run.Explorations = append(s.run.Explorations, explore.Skipped(e, s.Explore.Hazards)...)
			continue
		}
		s.step("exploring "+e.String(), s.exploreEstimate())
		found, caveats, err := s.explorer.Explore(ctx, s.surveys[e], s.Explore.Hazards)
		s.run.Explorations = append(s.run.Explorations, found...)
		s.run.Caveats = append(s.run.Caveats, caveats...)
		if err != nil {
			return err
		}
	}
	return nil
}

// Schedule is a saved schedule: one order of commands, with its hazard.
type Schedule = explore.Saved

// LoadSchedule reads a schedule file. Its Workload, Strategy and Recipe say what to replay it with.
func LoadSchedule(path string) (*Schedule, error) { return explore.Load(path) }

// Replay runs a saved schedule again, with the config's one strategy.
func Replay(ctx context.Context, config Config, schedule *Schedule) (*results.Run, error) {
	if len(config.Strategies) != 1 || config.Strategies[0].Workload != schedule.Workload {
		return nil, fmt.Errorf("the schedule is replayed with one strategy, of workload %s", schedule.Workload)
	}
	if len(config.OtherServers) > 0 {
		return nil, errors.New("a schedule is replayed on one server")
	}
	config.Server.Nodes = cmp.Or(config.Server.Nodes, schedule.Nodes)
	s := &session{Config: config, replayed: schedule}
	return s.within(ctx, func(ctx context.Context) error {
		e := s.groups[0][0]
		if e.Skipped != "" {
			return fmt.Errorf("%s %s", e, e.Skipped)
		}
		found, err := s.explorer.Replay(ctx, s.surveys[e], schedule)
		if err == nil {
			s.begin()
			s.run.Replayed, s.run.Caveats = true, nil
			s.run.Explorations = append(s.run.Explorations, found)
		}
		return err
	})
}
