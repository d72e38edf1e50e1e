package harness

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/atombench/atombench/harness/internal/explore"
	"github.com/atombench/atombench/harness/internal/load"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/server"
	"github.com/atombench/atombench/internal/suggest"
	"github.com/atombench/atombench/results"
	"github.com/atombench/atombench/strategies"
	"github.com/atombench/atombench/workloads"
)

// Config describes a run. Start from NewConfig. Errors name its fields, as in Load.Clients.
type Config struct {
	Strategies []strategies.Strategy
	// Workloads are the caller's own. A strategy's workload is looked for here first, then among the built-in ones.
	Workloads []*workloads.Workload
	Server    Server
	// OtherServers are compared with Server: all take turns under load, and each is explored.
	OtherServers []Server
	// Load is nil for exploration only, and Explore for load only.
	Load    *Load
	Explore *Explore
	Seed    uint64
	// Dir is a folder for histories and schedules. If it is empty, none are saved.
	Dir string
	// Progress, if set, hears of each step before it starts.
	Progress func(Progress)
	// Checkpoint, if set, gets the results so far after each setting. An error ends the run.
	Checkpoint func(*results.Run) error
	// OwnsProcess says that nothing else runs in this process. The run may then lower
	// GOMAXPROCS and keep its threads off one core while it works, to leave that to a server on the same machine.
	OwnsProcess bool
}

// Address says where a server is and how to log in.
type Address = server.Address

// ParseURL reads a redis://, rediss:// or unix:// URL.
func ParseURL(url string) (Address, error) { return server.ParseURL(url) }

// Server chooses what to run against.
type Server struct {
	// Address is the caller's own server. If it is nil, a private one is started and stopped.
	Address *Address
	// Binary is the program for a private server. The default is redis-server or valkey-server on PATH.
	Binary string
	// Cluster makes the private server a cluster of three.
	Cluster bool
	// Nodes, if set, is how many independent private servers there are, for Redlock and history.NodeHazards. Other strategies use the first.
	Nodes int
	// Prefix starts every key.
	Prefix string
	// AllowEviction runs on the caller's server although it may have too little memory left.
	AllowEviction bool
	// AllowUnrehearsed runs a recipe's script there that could loop, although no private server could try it first.
	AllowUnrehearsed bool
}

// Load describes the traffic. Each list is one axis of a sweep.
type Load struct {
	Clients, Keys []int
	RTTs          []time.Duration
	// Rates are turns a second, open loop. 0 is as fast as the clients go.
	Rates []int
	// Connections is how many the clients share. 0 gives each its own.
	Connections int
	// Distribution is "uniform" or "zipf".
	Distribution string
	Reads        float64
	// Lease, if 0, is long enough never to run out, or short when hazards are injected.
	Lease, Hold time.Duration
	Limit       int64
	Window      time.Duration

	// Requests or Duration is the size of one repeat. With neither, it is just long enough for the setting.
	Requests int
	Duration time.Duration
	Repeat   int
	Warmup   time.Duration

	// Hazards are injected, each in a cell of its own, into that share of round trips.
	Hazards    []history.Hazard
	HazardRate float64

	// KeepHistories saves every round, and not only one that does not pass in each repeat.
	KeepHistories bool
	// CheckTimeout bounds the check of one round.
	CheckTimeout time.Duration

	// Shard makes this one of several load generators, and StartAt is when they all start.
	Shard   *results.Shard
	StartAt time.Time
}

// Explore describes the exploration.
type Explore struct {
	Hazards []history.Hazard
	results.Bounds
}

// Progress says how far a run is.
type Progress struct {
	Doing string
	// Done and Total are estimates of time.
	Done, Total time.Duration
}

// NewConfig returns the defaults for running these strategies: load, then exploration, on a private server.
func NewConfig(list ...strategies.Strategy) Config {
	return Config{
		Strategies: list,
		Server:     Server{Prefix: server.DefaultPrefix},
		Seed:       uint64(rand.Uint32()), // small enough to type, and exact in any JSON reader
		Load: &Load{
			Clients: []int{64}, Keys: []int{1}, RTTs: []time.Duration{0}, Rates: []int{0},
			Distribution: load.Uniform, Limit: 100, Window: 100 * time.Millisecond,
			Repeat: 8, Warmup: 30 * time.Millisecond, HazardRate: 0.002, CheckTimeout: 30 * time.Second,
		},
		Explore: &Explore{
			Hazards: slices.DeleteFunc(history.Hazards(), func(h history.Hazard) bool { return h == history.Failover }),
			Bounds:  results.Bounds{Preemptions: 2, Schedules: 100_000, Commands: 200, Depth: explore.UsualDepth},
		},
	}
}

// Limits of a run, well above real use.
const (
	MaxClients  = 50_000
	MaxKeys     = 1_000_000
	MaxRate     = 100_000_000
	MaxRTT      = time.Second
	MaxHold     = time.Hour
	MaxRepeat   = 10_000
	MaxNodes    = 9
	MaxSettings = 1_000
	maxCount    = 1<<31 - 1
)

// within checks a field's values.
func within[N cmp.Ordered](field string, least, most N, values ...N) error {
	if len(values) == 0 {
		return fmt.Errorf("%s needs a value", field)
	}
	for i, value := range values {
		if inside := value >= least && value <= most; !inside {
			return fmt.Errorf("%s must be from %v to %v, not %v", field, least, most, value)
		}
		if slices.Contains(values[:i], value) {
			return fmt.Errorf("%s lists %v twice", field, value)
		}
	}
	return nil
}

// Validate finds bad settings without starting anything. Run calls it too.
func (c *Config) Validate() error {
	if c.Load == nil && c.Explore == nil {
		return errors.New("there is nothing to do: neither load nor exploration is asked for")
	}
	if c.Load != nil {
		if err := c.Load.validate(); err != nil {
			return err
		}
	}
	if x := c.Explore; x != nil {
		err := cmp.Or(validHazards(x.Hazards), within("Explore.Preemptions", 1, 100, x.Preemptions), within("Explore.Depth", 0, 1000, x.Depth),
			within("Explore.Schedules", 1, maxCount, x.Schedules), within("Explore.Commands", 1, 1_000_000, x.Commands))
		if err != nil {
			return err
		}
	}
	if err := c.validateNodes(); err != nil {
		return err
	}
	_, err := c.candidates()
	return err
}

func (c *Config) validateNodes() error {
	var asked []history.Hazard
	if c.Explore != nil {
		asked = c.Explore.Hazards
	}
	if c.Load != nil {
		asked = slices.Concat(asked, c.Load.Hazards)
	}
	needy := slices.IndexFunc(asked, func(h history.Hazard) bool { return slices.Contains(history.NodeHazards(), h) })
	switch s := c.Server; {
	case s.Nodes == 0 && needy >= 0:
		return fmt.Errorf("the hazard %s needs Server.Nodes", asked[needy])
	case s.Nodes == 0:
		return nil
	case s.Address != nil || s.Cluster || len(c.OtherServers) > 0:
		return errors.New("Server.Nodes starts private servers of one kind, so it goes with no address, no cluster and no second server")
	case needy >= 0 && c.Explore == nil:
		return fmt.Errorf("the hazard %s is explored, not injected, so it needs exploration", asked[needy])
	}
	return within("Server.Nodes", 3, MaxNodes, c.Server.Nodes)
}

func (l *Load) validate() error {
	distributions := []string{load.Uniform, load.Zipf}
	switch {
	case !slices.Contains(distributions, l.Distribution):
		return suggest.Unknown("Load.Distribution", l.Distribution, distributions)
	case l.Requests != 0 && l.Duration != 0:
		return errors.New("Load.Requests and Load.Duration both say how long a repeat is: give one")
	case len(l.Clients)*len(l.Keys)*len(l.RTTs)*len(l.Rates) > MaxSettings:
		return fmt.Errorf("the sweep has more than %d settings", MaxSettings)
	case l.HazardRate <= 0 || l.HazardRate >= 1 || math.IsNaN(l.HazardRate):
		return fmt.Errorf("Load.HazardRate must be above 0 and below 1, not %v", l.HazardRate)
	case l.Shard != nil && (l.Shard.Index < 0 || l.Shard.Index >= l.Shard.Count):
		return fmt.Errorf("Load.Shard %d/%d is out of range: shards are counted from 0", l.Shard.Index, l.Shard.Count)
	}
	return cmp.Or(
		within("Load.Clients", 1, MaxClients, l.Clients...), within("Load.Keys", 1, MaxKeys, l.Keys...),
		within("Load.RTTs", 0, MaxRTT, l.RTTs...), within("Load.Rates", 0, MaxRate, l.Rates...),
		within("Load.Connections", 0, MaxClients, l.Connections), within("Load.Reads", 0, 1, l.Reads),
		within("Load.Lease", workloads.MinDuration, 24*time.Hour, l.lease()), within("Load.Hold", 0, MaxHold, l.Hold),
		within("Load.Limit", 1, maxCount, l.Limit), within("Load.Window", workloads.MinDuration, 24*time.Hour, l.Window),
		within("Load.Requests", 0, 1<<40, int64(l.Requests)), within("Load.Duration", 0, 30*24*time.Hour, l.Duration),
		within("Load.Repeat", 1, MaxRepeat, l.Repeat), within("Load.Warmup", 0, time.Hour, l.Warmup),
		within("Load.CheckTimeout", time.Millisecond, 24*time.Hour, l.CheckTimeout), validHazards(l.Hazards))
}

func validHazards(hazards []history.Hazard) error {
	for _, hazard := range hazards {
		if !slices.Contains(history.AllHazards(), hazard) {
			return suggest.Unknown("hazard", string(hazard), history.HazardNames())
		}
	}
	return nil
}
