package recipe

import (
	"math"
	"strings"
)

// keyLayout says which of a command's arguments are keys: count of them from
// the place first, with skip others after each.
type keyLayout struct {
	first, count, skip int
	// counted means that the argument before first gives the count.
	counted bool
	// destination means that the very first argument is a key too.
	destination bool
}

const allTheRest = math.MaxInt

// keyLayouts lists the exceptions. Any other command, a module's too, must have its one key first.
var keyLayouts = byName(map[string]keyLayout{
	"MULTI EXEC DISCARD UNWATCH TIME PING ECHO WAIT WAITAOF": {},

	"DEL UNLINK EXISTS TOUCH MGET WATCH PFCOUNT PFMERGE SDIFF SINTER SUNION SDIFFSTORE SINTERSTORE SUNIONSTORE": {count: allTheRest},

	"RENAME RENAMENX SMOVE LMOVE RPOPLPUSH LCS ZRANGESTORE GEOSEARCHSTORE": {count: 2},

	"MSET MSETNX":  {count: allTheRest, skip: 1},
	"BITOP":        {first: 1, count: allTheRest},
	"XGROUP XINFO": {first: 1, count: 1},

	"ZDIFF ZINTER ZUNION ZINTERCARD SINTERCARD LMPOP ZMPOP": {first: 1, counted: true},
	"ZDIFFSTORE ZINTERSTORE ZUNIONSTORE":                    {first: 2, counted: true, destination: true},
	"MSETEX":                                                {first: 1, counted: true, skip: 1},
})

func byName(groups map[string]keyLayout) map[string]keyLayout {
	layouts := map[string]keyLayout{}
	for names, layout := range groups {
		for name := range strings.FieldsSeq(names) {
			layouts[name] = layout
		}
	}
	return layouts
}

var refusedCommands = []struct {
	reason string
	names  []string
}{
	{"it is server-wide, and a recipe may only touch keys that start with $key", strings.Fields(`
		FLUSHALL FLUSHDB KEYS SCAN RANDOMKEY DBSIZE SWAPDB CONFIG DEBUG SHUTDOWN SAVE BGSAVE BGREWRITEAOF LASTSAVE
		SCRIPT FUNCTION MODULE ACL CLUSTER REPLICAOF SLAVEOF FAILOVER SYNC PSYNC REPLCONF ROLE
		INFO COMMAND MEMORY OBJECT LATENCY SLOWLOG PUBSUB PFSELFTEST PFDEBUG LOLWUT`)},
	{"it changes the connection, which belongs to the harness", strings.Fields(`
		CLIENT SELECT AUTH HELLO RESET QUIT MONITOR READONLY READWRITE ASKING
		SUBSCRIBE PSUBSCRIBE SSUBSCRIBE UNSUBSCRIBE PUNSUBSCRIBE SUNSUBSCRIBE`)},
	{"its options can reach other keys or databases", strings.Fields(`
		MOVE MIGRATE COPY SORT SORT_RO GEORADIUS GEORADIUSBYMEMBER XREAD XREADGROUP`)},
	{"it blocks, and exploration lets one command run at a time", strings.Fields(`
		BLPOP BRPOP BRPOPLPUSH BLMOVE BLMPOP BZPOPMIN BZPOPMAX BZMPOP`)},
	{`give the Lua under "script" or "lua", so that its keys can be checked`, strings.Fields(`
		EVAL EVAL_RO EVALSHA EVALSHA_RO FCALL FCALL_RO`)},
}

var (
	// clockCommands read the server's clock, or keep time where exploration cannot move it.
	clockCommands = strings.Fields(`TIME EXPIREAT PEXPIREAT EXPIRETIME PEXPIRETIME
		HEXPIRE HPEXPIRE HEXPIREAT HPEXPIREAT HSETEX HGETEX XADD CL.THROTTLE`)
	clockOptions = strings.Fields("EXAT PXAT")
)
