// Package wire carries a strategy's commands to a server. Its Conn is the
// redis.Conn that strategies see; what happens to each flush is up to a Transport.
package wire

// Command is one Redis command. Args are whatever redigo accepts.
type Command struct {
	Name string
	Args []any
}

// Transport carries one client's flushes, one at a time.
type Transport interface {
	// RoundTrip sends the commands and stores one reply for each. An error reply
	// is a redis.Error in replies. A returned error means that the connection is
	// lost, and any of the commands may have applied; the next RoundTrip redials.
	RoundTrip(commands []Command, replies []any) error
	// Close drops the connection, with any WATCH or MULTI on it. The next RoundTrip redials.
	Close() error
}
