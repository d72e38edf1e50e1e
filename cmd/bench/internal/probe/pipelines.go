package probe

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/gomodule/redigo/redis"
	"golang.org/x/sync/errgroup"

	"github.com/atombench/atombench/internal/wire"
	"github.com/atombench/atombench/internal/words"
)

var pipelineProbes = []Probe{
	{name: "interleaving", question: "Do other clients' commands land inside a pipeline?", experiment: interleaving},
	{name: "failed-command", question: "Does a failed command stop the rest of a pipeline?", experiment: failedCommand},
	{name: "batching", question: "What do 1,000 independent writes cost, sent in four ways?", experiment: batching},
}

const (
	rivals          = 4
	batchesPerRival = 15
)

func interleaving(l *lab) Outcome {
	var clients []*client
	for range rivals {
		clients = append(clients, l.client("*"))
	}
	l.note("%d clients send batches at once, each in one write. A gap in a batch's replies is another's INCR.", rivals)
	var smallest string
	for _, size := range []int{2, 20, 200, 500, 2000} {
		batch := slices.Repeat([]wire.Command{cmd("INCR", l.key("n"))}, size)
		split, ok := countSplit(l.race(clients, batch))
		if !ok {
			return unexpected
		}
		described := fmt.Sprintf("%s (%s)", words.Plural(size, "command"), humanize.Bytes(encodedSize(batch)))
		clients[0].summarise("INCR n, in batches of "+described,
			fmt.Sprintf("%d of %d batches interleaved", split, rivals*batchesPerRival))
		if split > 0 && smallest == "" {
			smallest = described
		}
	}
	if smallest == "" {
		return observed("not-seen", "No batch was interleaved this time, which is no promise: "+
			"only MULTI and scripts keep other clients out.")
	}
	return observed("interleaved", "A pipeline is not atomic: batches of "+smallest+" were interleaved. "+
		"A batch that the server happens to read in one piece only looks atomic.")
}

// race has the clients send the batch again and again, all at once, and returns every batch's replies.
func (l *lab) race(clients []*client, batch []wire.Command) [][]any {
	replies := make([][]any, len(clients)*batchesPerRival)
	var racing errgroup.Group
	for i, c := range clients {
		racing.Go(func() (err error) {
			for turn := 0; turn < batchesPerRival && err == nil; turn++ {
				replies[i*batchesPerRival+turn], err = c.exchange(batch...)
			}
			return err
		})
	}
	l.must(racing.Wait())
	clients[0].skipIfRefused(batch, replies[0])
	return replies
}

// countSplit counts the batches of INCR whose replies are not consecutive.
// It reports false if any are not rising integers.
func countSplit(batches [][]any) (split int, ok bool) {
	for _, replies := range batches {
		counts, err := redis.Int64s(replies, nil)
		span := int64(len(counts) - 1)
		if err != nil || !slices.IsSorted(counts) || counts[span]-counts[0] < span {
			return 0, false
		}
		if counts[span]-counts[0] > span {
			split++
		}
	}
	return split, true
}

// encodedSize is how many bytes the commands take on the wire.
func encodedSize(commands []wire.Command) uint64 {
	var encoded []byte
	for _, command := range commands {
		encoded = fmt.Appendf(encoded, "*%d\r\n", 1+len(command.Args))
		for _, arg := range append([]any{command.Name}, command.Args...) {
			word := fmt.Sprint(arg)
			encoded = fmt.Appendf(encoded, "$%d\r\n%s\r\n", len(word), word)
		}
	}
	return uint64(len(encoded))
}

func failedCommand(l *lab) Outcome {
	a, name := l.client("A"), l.key("name")
	l.note("All three commands leave in one write.")
	replies := a.pipeline(cmd("SET", name, "text"), cmd("INCR", name), cmd("INCR", l.key("after")))
	return observedIf(replies[1].failed() && replies[2] == "1", "rest-runs",
		"The commands after a failed one still run. Read every reply, "+
			"and pipeline no command that is only right if an earlier one succeeded.")
}

const (
	independentWrites = 1000
	batchingTries     = 3
	// batchingPatience ends the tries early where the server is far away.
	batchingPatience = time.Second
)

// way is one way to send the writes: the commands of each round trip.
type way struct {
	name       string
	roundTrips [][]wire.Command
	best       time.Duration
}

func waysToWrite(keys redis.Args) []way {
	var writes []wire.Command
	for _, key := range keys {
		writes = append(writes, cmd("INCR", key))
	}
	transaction := slices.Concat([]wire.Command{cmd("MULTI")}, writes, []wire.Command{cmd("EXEC")})
	script := redis.Args{"for _, key in ipairs(KEYS) do redis.call('INCR', key) end", len(keys)}.Add(keys...)
	return []way{
		{name: "one by one", roundTrips: slices.Collect(slices.Chunk(writes, 1))},
		{name: "pipelined", roundTrips: [][]wire.Command{writes}},
		{name: "pipelined in MULTI", roundTrips: [][]wire.Command{transaction}},
		{name: "in one script", roundTrips: [][]wire.Command{{cmd("EVAL", script...)}}},
	}
}

func batching(l *lab) Outcome {
	a := l.client("A")
	var keys redis.Args
	for i := range independentWrites {
		keys = keys.Add(l.key(strconv.Itoa(i)))
	}
	a.quietly(cmd("MGET", keys...)) // dials before any timing
	ways, tries := waysToWrite(keys), 0
	for began := time.Now(); tries < batchingTries && time.Since(began) < batchingPatience; tries++ {
		for i, w := range ways {
			if took := a.timed(w.roundTrips); tries == 0 || took < w.best {
				ways[i].best = took
			}
		}
	}
	for _, w := range ways {
		a.summarise("INCR of 1,000 keys, "+w.name,
			words.Duration(w.best)+" for "+words.Plural(len(w.roundTrips), "round trip"))
	}
	l.note("Each time is the best of %d.", tries)

	counts, err := redis.Ints(a.quietly(cmd("MGET", keys...))[0], nil)
	if err != nil || !slices.Equal(counts, slices.Repeat([]int{tries * len(ways)}, independentWrites)) {
		l.note("Not every key was incremented once for each time that it was sent.")
		return unexpected
	}
	return batchingOutcome(ways[0].best, ways[1].best)
}

func (c *client) timed(roundTrips [][]wire.Command) (took time.Duration) {
	for _, commands := range roundTrips {
		start := time.Now()
		replies, err := c.exchange(commands...)
		took += time.Since(start)
		c.lab.must(err)
		c.skipIfRefused(commands, replies)
	}
	return took
}

func batchingOutcome(oneByOne, pipelined time.Duration) Outcome {
	gain := float64(oneByOne) / float64(max(pipelined, 1))
	if gain < 2 {
		return observed("little-gain", "Pipelining was less than twice as fast as sending the writes one by one, "+
			"so round trips are not the main cost here.")
	}
	return observed("round-trips-dominate", fmt.Sprintf("Pipelining was %.0f times as fast as sending the writes "+
		"one by one, so round trips are the main cost. Independent writes need no more than that; "+
		"MULTI and a script add isolation, and keep other clients waiting meanwhile.", gain))
}
