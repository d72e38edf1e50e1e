package harness

import (
	"context"
	"fmt"

	"github.com/atombench/atombench/results"
)

// watchLibraries returns a context that ends when a library fails, and a function that puts the failure in place of the outcome.
// Nothing of such a run is kept: there is no telling how early the library went wrong.
func (c *Config) watchLibraries(parent context.Context) (ctx context.Context, conclude func(*results.Run, error) (*results.Run, error)) {
	ctx, cancel := context.WithCancel(parent)
	var stops []func() bool
	for _, s := range c.Strategies {
		if s.Library != nil {
			stops = append(stops, context.AfterFunc(s.Library.Failed(), cancel))
		}
	}
	return ctx, func(run *results.Run, err error) (*results.Run, error) {
		cancel()
		for _, stop := range stops {
			stop()
		}
		for _, s := range c.Strategies {
			if s.Library != nil && s.Library.Failed().Err() != nil {
				return nil, fmt.Errorf("%s/%s: %w", s.Workload, s.Name, context.Cause(s.Library.Failed()))
			}
		}
		return run, err
	}
}
