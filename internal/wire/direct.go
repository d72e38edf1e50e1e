package wire

import "github.com/atombench/atombench/internal/command"

// Direct returns a transport with a connection of its own, dialled on first use.
func Direct(endpoint Endpoint, meter *Meter) Transport {
	return &direct{endpoint: endpoint, meter: orUnread(meter)}
}

type direct struct {
	endpoint Endpoint
	meter    *Meter
	link     *link
	session  command.Session
}

func (d *direct) RoundTrip(commands []Command, replies []any) (err error) {
	// A WATCH or MULTI is not silently lost: the round trip fails instead.
	if d.link != nil && d.link.expired() && !d.session.Open() {
		_ = d.Close()
	}
	if d.link == nil {
		if d.link, err = d.endpoint.dial(); err != nil {
			return err
		}
		d.session = command.Session{}
	}
	for _, c := range commands {
		d.session.Track(c.Name)
	}
	size, err := d.link.exchange(commands, replies)
	d.meter.Bytes += size
	if err != nil {
		err = d.link.fail(err)
		d.link = nil
	}
	return err
}

func (d *direct) Close() error {
	if d.link == nil {
		return nil
	}
	l := d.link
	d.link = nil
	return l.close()
}
