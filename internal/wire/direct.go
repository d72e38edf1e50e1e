package wire

// Direct returns a transport with a connection of its own, dialled on first use.
func Direct(endpoint Endpoint, meter *Meter) Transport {
	return &direct{endpoint: endpoint, meter: orUnread(meter)}
}

type direct struct {
	endpoint Endpoint
	meter    *Meter
	link     *link
}

func (d *direct) RoundTrip(commands []Command, replies []any) (err error) {
	if d.link == nil {
		if d.link, err = d.endpoint.dial(); err != nil {
			return err
		}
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
