package wire

import "time"

// idleAfter is below the shortest idle timeout that a server can have, which is a second.
const idleAfter = 500 * time.Millisecond

var epoch = time.Now()

// expired notes that a link is about to be used, and reports whether the server has
// closed it since it was last, as one with an idle timeout does. It only has an
// answer for a link that awaits no reply, and only looks at one that has been idle.
func (l *link) expired() bool {
	now := time.Since(epoch) // reads one clock, where time.Now reads two
	idle := now - l.lastUsed
	l.lastUsed = now
	return idle > idleAfter && hungUp(l.raw)
}
