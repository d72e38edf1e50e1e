package wire

import "time"

// Delay adds rtt to each round trip, however many commands it carries.
func Delay(transport Transport, rtt time.Duration) Transport {
	if rtt <= 0 {
		return transport
	}
	return delayed{transport, rtt}
}

type delayed struct {
	Transport
	rtt time.Duration
}

// RoundTrip sleeps once rather than half each way, which would double the timer's
// error. The server sees the same gaps between a client's flushes either way.
func (d delayed) RoundTrip(commands []Command, replies []any) error {
	SleepUntil(time.Now().Add(d.rtt))
	return d.Transport.RoundTrip(commands, replies)
}
