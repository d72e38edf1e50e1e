package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/wire"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/strategies/recipe"
)

// exploreConnections is the most that exploration keeps open.
const exploreConnections = 256

// siteOptions rehearses the recipes and libraries, if the server is the user's, and works out what the run needs of it.
func (s *session) siteOptions(ctx context.Context, target *server.Server) (client.SiteOptions, error) {
	options := client.SiteOptions{
		Dir: s.Dir, AllowEviction: s.Server.AllowEviction, AllowUnrehearsed: s.Server.AllowUnrehearsed,
		Rehearsal: s.rehearsal, OwnsProcess: s.OwnsProcess,
		Buffers: int64(s.mostConnections()) * server.ConnectionBytes,
	}
	for _, e := range slices.Concat(s.groups...) {
		if target.Private || !e.Strategy.Foreign() {
			continue
		}
		s.step("rehearsing "+e.String()+" on a private server", 0)
		bytes, err := s.rehearse(ctx, e.Strategy)
		if errors.Is(err, server.ErrNoProgram) {
			err = server.ErrNoProgram // its advice is for a run without an address
		}
		looping := slices.IndexFunc(e.Strategy.Scripts, func(script strategies.Script) bool { return recipe.CouldLoop(script.Source) })
		source := e.String()
		if e.Strategy.Recipe != nil {
			source = e.Strategy.Recipe.Path
		}
		// A library's scripts are not known yet, so its proxy looks at each as it comes.
		switch {
		case ctx.Err() != nil:
			return options, ctx.Err()
		case err == nil:
			options.Rehearsed = append(options.Rehearsed, e.String())
			options.Buffers = max(options.Buffers, bytes)
		case errors.Is(err, client.ErrStuck), errors.Is(err, client.ErrKilledScript), errors.Is(err, wire.ErrReplyTooLarge):
			return options, fmt.Errorf("%s was not run on your server, because of what it did on a private one: %w", source, err)
		case looping >= 0 && !s.Server.AllowUnrehearsed:
			return options, fmt.Errorf("%s: %s could loop, which can leave your server unkillable, and it could not be rehearsed on a private one (%w); "+
				"Server.AllowUnrehearsed runs it all the same", source, e.Strategy.Scripts[looping].Name, err)
		}
	}
	return options, nil
}

// mostConnections is how many the run has open to one node at a time.
func (c *Config) mostConnections() int {
	const housekeeping = 8
	most := 0
	if c.Explore != nil {
		most = exploreConnections
	}
	if c.Load != nil {
		clients := slices.Max(c.Load.Clients)
		most = max(most, min(clients, cmp.Or(c.Load.Connections, clients)))
	}
	return most + housekeeping
}

// rehearse explores a strategy and puts it under a short load on a private server,
// since a script may loop only for some inputs, or only when it meets a rival.
// It returns the most memory that this took there.
func (s *session) rehearse(ctx context.Context, strategy strategies.Strategy) (bytes int64, err error) {
	trial := &session{Config: s.rehearsalConfig(strategy), rehearsal: true}
	_, err = trial.within(ctx, func(ctx context.Context) error {
		e := trial.groups[0][0]
		if e.Skipped != "" {
			return errors.New("there it " + e.Skipped)
		}
		if s.replayed != nil {
			if _, err := trial.explorer.Replay(ctx, trial.surveys[e], s.replayed); err != nil {
				return err
			}
		}
		before, err := trial.site.Server.Memory()
		if err != nil {
			return err
		}
		if err := trial.loadAndExplore(ctx); err != nil {
			return err
		}
		for _, cell := range trial.run.Cells {
			if cell.Erred() {
				return errors.New("there it met errors: " + cell.Explanation)
			}
		}
		after, err := trial.site.Server.Memory()
		bytes = after.Peak - before.Used
		return err
	})
	return bytes, err
}

// rehearsalConfig keeps what decides a script's inputs, and drops what only takes time.
func (c *Config) rehearsalConfig(strategy strategies.Strategy) Config {
	const leastClients, mostClients, requests = 16, 256, 2000
	config := NewConfig(strategy)
	config.Workloads, config.Seed, config.Server.Binary = c.Workloads, c.Seed, c.Server.Binary
	if c.Explore != nil {
		config.Explore.Bounds = c.Explore.Bounds
	} else {
		config.Explore.Schedules = requests
	}
	// These two are never tried on the user's server.
	config.Explore.Hazards = slices.DeleteFunc(history.Hazards(), func(h history.Hazard) bool { return h == history.Failover || h == history.ScriptFlush })

	load := *cmp.Or(c.Load, config.Load)
	load.Clients = []int{min(max(slices.Max(load.Clients), leastClients), mostClients)}
	load.Keys, load.RTTs, load.Rates = config.Load.Keys, config.Load.RTTs, config.Load.Rates
	load.Lease = load.lease()
	load.Requests, load.Repeat = requests, 1
	load.Connections, load.Duration, load.Warmup, load.Hold, load.Hazards = 0, 0, 0, 0, nil
	config.Load = &load
	return config
}
