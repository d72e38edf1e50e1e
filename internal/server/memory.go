package server

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/gomodule/redigo/redis"

	"github.com/atombench/atombench/internal/wire"
)

const (
	// ConnectionBytes is what a connection's buffers count towards maxmemory.
	ConnectionBytes = 64 << 10
	// reserveBytes below maxmemory are left to the server's owner.
	reserveBytes = 2 << 20
	// growthPerKey allows for the tables of keys and of expiries, which one more key can make double.
	growthPerKey = 32
)

// ErrMemoryUnknown says that a server does not tell how full it is.
var ErrMemoryUnknown = errors.New("the server does not say how much memory it has left")

// Memory is how full a server is, in bytes.
type Memory struct {
	// Used is the sum over the primaries, and Peak that of the most that each has used.
	Used, Peak int64
	// Room is what can safely be added to the fullest primary. It is math.MaxInt64 if none has a limit.
	Room int64
	// Freeing is set while deleted values are still counted.
	Freeing bool
	// fullest describes that primary.
	fullest string
}

// Limited reports whether any primary has a maxmemory.
func (m Memory) Limited() bool { return m.Room != math.MaxInt64 }

// Memory reads how full the server is now.
func (s *Server) Memory() (Memory, error) {
	m := Memory{Room: math.MaxInt64}
	err := s.EachPrimary(func(conn redis.Conn) error {
		facts, err := readInfo(conn, "INFO", "memory")
		if err != nil && !Unavailable(err) {
			return err
		}
		used, noUsed := strconv.ParseInt(facts["used_memory"], 10, 64)
		limit, noLimit := strconv.ParseInt(facts["maxmemory"], 10, 64)
		if cmp.Or(noUsed, noLimit) != nil {
			return ErrMemoryUnknown
		}
		peak, _ := strconv.ParseInt(facts["used_memory_peak"], 10, 64)
		m.Used += used
		m.Peak += peak
		m.Freeing = m.Freeing || cmp.Or(facts["lazyfree_pending_objects"], "0") != "0"
		if limit == 0 {
			return nil
		}
		keys, _ := redis.Int64(conn.Do("DBSIZE")) // the reserve stands in where that is refused
		if room := limit - used - reserveBytes - growthPerKey*keys; room < m.Room {
			m.Room = room
			m.fullest = fmt.Sprintf("uses %s of its maxmemory of %s (%s)", size(used), size(limit), facts["maxmemory_policy"])
		}
		return nil
	})
	return m, err
}

func size(bytes int64) string { return humanize.IBytes(uint64(max(bytes, 0))) }

// Require returns an error that says what to do, unless there is room for that many more bytes.
func (m Memory) Require(bytes int64) error {
	if m.Room >= bytes {
		return nil
	}
	return fmt.Errorf("the server %s, so going on could evict its keys or make it refuse writes: "+
		"raise maxmemory by %s, use another server, or accept that with Server.AllowEviction", m.fullest, size(bytes-m.Room))
}

// RequireRoom is Require for the server as it is now. One that does not say has no room.
func (s *Server) RequireRoom(bytes int64) error {
	m, err := s.Memory()
	if errors.Is(err, ErrMemoryUnknown) {
		return fmt.Errorf("%w, so its keys might be evicted: let this user run INFO (ACL SETUSER %s +info), "+
			"or accept that with Server.AllowEviction", err, cmp.Or(s.User, "default"))
	}
	return cmp.Or(err, m.Require(bytes))
}

// Unavailable reports whether a reply says that its command is unknown, disabled or not for this user.
func Unavailable(err error) bool {
	kind := wire.ErrorKind(err)
	return kind == "ERR" || kind == "NOPERM"
}
