package load

import (
	"errors"
	"math"
	"time"

	"github.com/atombench/atombench/harness/internal/client"
	"github.com/atombench/atombench/history"
	"github.com/atombench/atombench/internal/wire"
)

var errHalted = errors.New("the round was halted")

// injector is a client's connection with the round's hazard on it.
type injector struct {
	wire.Transport
	driver *driver
}

func (d *driver) Connect() wire.Transport {
	transport := d.round.transport(d.own, d.connections)
	d.connections++
	if rtt := d.round.setting.RTT; rtt > 0 {
		transport = wire.Delay(transport, rtt)
	}
	return &injector{transport, d}
}

// Now is the wall clock, but for the first client under clock-skew: ahead in one round, behind in the next.
func (d *driver) Now() time.Time {
	if d.round.hazard != history.ClockSkew || d.index != 0 {
		return time.Now()
	}
	skew := d.round.span() * 3 / 2
	if d.round.behind {
		skew = -skew
	}
	return time.Now().Add(skew)
}

// drawStrike picks how many round trips pass before the next strike, as if each had the same chance.
func (d *driver) drawStrike() {
	d.untilStrike = math.MaxInt
	if rate := d.round.hazardRate; rate > 0 {
		d.untilStrike = 1 + int(min(d.random.ExpFloat64()/-math.Log1p(-rate), math.MaxInt32))
	}
}

func (i *injector) RoundTrip(commands []wire.Command, replies []any) error {
	d := i.driver
	switch {
	case d.round.halted.Load():
		return errHalted
	case d.round.hazard == history.Contention:
	case d.client.Struck == history.Crash:
		return client.ErrCrashed
	case d.client.Struck == "":
		if d.untilStrike--; d.untilStrike == 0 {
			d.drawStrike()
			d.counts.Injected++
			d.client.Struck = d.round.hazard
			return i.strike(commands, replies)
		}
	}
	return i.send(commands, replies)
}

func (i *injector) send(commands []wire.Command, replies []any) error {
	err := i.Transport.RoundTrip(commands, replies)
	if err != nil {
		i.driver.round.disconnect(err)
	}
	return err
}

func (i *injector) strike(commands []wire.Command, replies []any) error {
	d := i.driver
	switch d.round.hazard {
	case history.Crash:
		return i.breakAfter(commands[:d.random.IntN(len(commands)+1)], replies, client.ErrCrashed)
	case history.LostReply:
		d.counts.Retries++
		return i.breakAfter(commands, replies, client.ErrReplyLost)
	case history.Expiry:
		d.Pause(time.Duration((0.5 + d.random.Float64()) * float64(d.round.span())))
	case history.Reconnect:
		_ = i.Close()
	case history.ScriptFlush:
		if err := d.round.Site.Server.FlushScripts(); err != nil {
			d.round.disconnect(err)
		}
	default:
		// A skewed clock is always there.
	}
	return i.send(commands, replies)
}

// breakAfter lets some commands apply, and then drops the connection.
func (i *injector) breakAfter(commands []wire.Command, replies []any, cause error) error {
	if len(commands) > 0 {
		_ = i.send(commands, replies[:len(commands)]) // the round hears of a failure
	}
	_ = i.Close()
	return cause
}
