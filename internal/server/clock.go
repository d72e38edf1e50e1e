package server

import (
	"math"
	"time"

	"github.com/gomodule/redigo/redis"
)

// ClockAhead is how far the server's clock is ahead of this machine's, or 0 if it will not say.
func ClockAhead(conn redis.Conn) (ahead time.Duration) {
	const tries = 3
	// The reading was taken somewhere within its round trip, so the quickest is the surest.
	quickest := time.Duration(math.MaxInt64)
	for range tries {
		asked := time.Now()
		reading, err := redis.Int64s(conn.Do("TIME"))
		if took := time.Since(asked); err == nil && len(reading) == 2 && took < quickest {
			quickest = took
			ahead = time.Unix(reading[0], reading[1]*int64(time.Microsecond)).Sub(asked.Add(took / 2))
		}
	}
	return ahead
}
