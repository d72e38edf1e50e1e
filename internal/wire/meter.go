package wire

// Meter counts one client's traffic. Its fields are plain integers that change
// only during that client's calls: read or reset them on the client's own
// goroutine, or after waiting for it. Wherever a *Meter is taken, nil counts nothing.
type Meter struct {
	// RoundTrips and Commands are what the client asked for, as counted by its Conn.
	RoundTrips, Commands int64
	// Bytes are those of the protocol in both directions, without TLS or logging
	// in, as counted by its Transport. On shared connections a batch is charged to
	// one of its callers, so only the sum over all clients has a meaning.
	Bytes int64
}

func orUnread(m *Meter) *Meter {
	if m == nil {
		return new(Meter)
	}
	return m
}
