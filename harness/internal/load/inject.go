package load

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math"
	"time"

	"github.com/atombench/atombench/harness/internal/hazard"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/wire"
)

var errHalted = errors.New("the round was halted")

// injector is a client's connection with the round's hazard on it.
type injector struct {
	wire.Transport
	worker *worker
}

func (d *worker) Connect(node int) wire.Transport {
	transport := d.round.transport(d.own, place{node: node, number: d.connections[node]})
	d.connections[node]++
	return &injector{Transport: wire.Delay(transport, d.round.setting.RTT), worker: d}
}

// Token is 16 hexadecimal digits. Every operation takes one, so they are made several at a time.
func (d *worker) Token() string {
	const digits, atOnce = 16, 16
	if d.tokens == "" {
		var random [atOnce * digits / 2]byte
		for i := 0; i < len(random); i += 8 {
			// With its top bit set, a token has no leading zero.
			binary.BigEndian.PutUint64(random[i:], d.random.Uint64()|1<<63)
		}
		var text [atOnce * digits]byte
		hex.Encode(text[:], random[:])
		d.tokens = string(text[:])
	}
	token := d.tokens[:digits]
	d.tokens = d.tokens[digits:]
	return token
}

// Now is the wall clock, but for the first client under clock-skew: ahead in one round, behind in the next.
func (d *worker) Now() time.Time {
	if d.round.hazard != history.ClockSkew || d.index != 0 {
		return time.Now()
	}
	skews := hazard.Skews(d.round.span())
	if d.round.behind {
		return time.Now().Add(skews[1])
	}
	return time.Now().Add(skews[0])
}

// drawStrike picks how many round trips pass before the next strike, as if each had the same chance.
func (d *worker) drawStrike() {
	d.untilStrike = math.MaxInt
	if rate := d.round.hazardRate; rate > 0 {
		d.untilStrike = 1 + int(min(d.random.ExpFloat64()/-math.Log1p(-rate), math.MaxInt32))
	}
}

func (i *injector) RoundTrip(commands []wire.Command, replies []any) error {
	d := i.worker
	if d.round.halted.Load() {
		return errHalted
	}
	if d.round.hazard != history.Contention && !d.struck {
		d.untilStrike--
		if d.untilStrike == 0 {
			return i.strike(commands, replies)
		}
	}
	return i.send(commands, replies)
}

func (i *injector) send(commands []wire.Command, replies []any) error {
	err := i.Transport.RoundTrip(commands, replies)
	if err != nil {
		i.worker.round.disconnect(err)
	}
	return err
}

// strike draws what exploration would try every choice of. A repeat comes at once, so that it costs only its round trips.
func (i *injector) strike(commands []wire.Command, replies []any) error {
	d := i.worker
	d.drawStrike()
	d.struck = true
	d.counts.Injected++
	struck, by := hazard.Named(d.round.hazard), time.Duration(0)
	switch {
	case struck.Delays:
		d.counts.Retries++
	case struck.Name == history.Crash:
		commands = commands[:1+d.random.IntN(len(commands))]
	case struck.Name == history.Expiry:
		by = time.Duration((0.5 + d.random.Float64()) * float64(d.round.span()))
	}
	return struck.Strike(flush{injector: i, commands: commands, replies: replies[:len(commands)]}, by)
}

// flush is a hazard.Target.
type flush struct {
	*injector
	commands []wire.Command
	replies  []any
}

func (f flush) Send() error          { return f.send(f.commands, f.replies) }
func (f flush) Drop()                { _ = f.Close() }
func (f flush) Wait(d time.Duration) { f.worker.Pause(d) }

// StrikeNode is never called: those hazards are explored, not injected.
func (flush) StrikeNode(history.Hazard) {}

func (f flush) SeesCuts() bool { return f.worker.round.candidate.SeesCuts() }

func (f flush) FlushScripts() error {
	err := f.worker.round.Site.Server.FlushScripts()
	if err != nil {
		f.worker.round.disconnect(err)
	}
	return err
}
