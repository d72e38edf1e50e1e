package command

// The reasons why a recipe may not use a command.
const (
	serverWide        = "it is server-wide, and a recipe may only touch keys that contain $key"
	changesConnection = "it changes the connection, which belongs to the harness"
	reachesFurther    = "it can reach other keys or databases"
	blocks            = "it blocks, and exploration lets one command run at a time"
	hidesKeys         = `give the Lua under "script" or "lua", so that its keys can be checked`
)

// table lists each command that does anything but write to its first argument.
var table = []struct {
	names string
	spec  Spec
}{
	{`MULTI EXEC DISCARD`, Spec{}},
	{`UNWATCH TIME PING ECHO WAIT WAITAOF`, Spec{ReadOnly: true}},

	{`GET GETRANGE SUBSTR STRLEN GETBIT BITCOUNT BITPOS BITFIELD_RO DIGEST DUMP TYPE TTL PTTL EXPIRETIME PEXPIRETIME
		HGET HMGET HGETALL HEXISTS HKEYS HVALS HLEN HSTRLEN HRANDFIELD HSCAN HTTL HPTTL HEXPIRETIME HPEXPIRETIME
		LINDEX LLEN LPOS LRANGE SCARD SISMEMBER SMISMEMBER SMEMBERS SRANDMEMBER SSCAN
		ZCARD ZCOUNT ZLEXCOUNT ZSCORE ZMSCORE ZRANK ZREVRANK ZRANDMEMBER ZSCAN
		ZRANGE ZRANGEBYLEX ZRANGEBYSCORE ZREVRANGE ZREVRANGEBYLEX ZREVRANGEBYSCORE
		GEODIST GEOHASH GEOPOS GEOSEARCH GEORADIUS_RO GEORADIUSBYMEMBER_RO
		XLEN XPENDING XRANGE XREVRANGE`, Spec{Keys: FirstArgument, ReadOnly: true}},
	{`EXISTS TOUCH MGET PFCOUNT SDIFF SINTER SUNION`, Spec{Keys: everyArgument, ReadOnly: true}},
	{`LCS`, Spec{Keys: firstTwo, ReadOnly: true}},
	{`ZDIFF ZINTER ZUNION ZINTERCARD SINTERCARD`, Spec{Keys: afterCount, ReadOnly: true}},
	{`XINFO`, Spec{Keys: Layout{first: 1, count: 1}, ReadOnly: true}},

	{`WATCH DEL UNLINK PFMERGE SDIFFSTORE SINTERSTORE SUNIONSTORE`, Spec{Keys: everyArgument}},
	{`RENAME RENAMENX SMOVE LMOVE RPOPLPUSH ZRANGESTORE GEOSEARCHSTORE`, Spec{Keys: firstTwo}},
	{`MSET MSETNX`, Spec{Keys: Layout{count: allTheRest, skip: 1}}},
	{`MSETEX`, Spec{Keys: Layout{first: 1, counted: true, skip: 1}}},
	{`BITOP`, Spec{Keys: Layout{first: 1, count: allTheRest}}},
	{`XGROUP`, Spec{Keys: Layout{first: 1, count: 1}}},
	{`LMPOP ZMPOP`, Spec{Keys: afterCount}},
	{`ZDIFFSTORE ZINTERSTORE ZUNIONSTORE`, Spec{Keys: Layout{first: 2, counted: true, destination: true}}},

	{`EVAL`, Spec{Keys: afterCode, Runs: ScriptSource, Refusal: hidesKeys}},
	{`EVALSHA`, Spec{Keys: afterCode, Runs: ScriptSHA, Refusal: hidesKeys}},
	{`FCALL`, Spec{Keys: afterCode, Runs: Function, Refusal: hidesKeys}},
	{`EVAL_RO`, Spec{Keys: afterCode, Runs: ScriptSource, ReadOnly: true, Refusal: hidesKeys}},
	{`EVALSHA_RO`, Spec{Keys: afterCode, Runs: ScriptSHA, ReadOnly: true, Refusal: hidesKeys}},
	{`FCALL_RO`, Spec{Keys: afterCode, Runs: Function, ReadOnly: true, Refusal: hidesKeys}},

	{`BLPOP BRPOP BZPOPMIN BZPOPMAX`, Spec{Keys: Layout{count: allTheRest, trailing: 1}, Blocks: true, Refusal: blocks}},
	{`BRPOPLPUSH BLMOVE`, Spec{Keys: firstTwo, Blocks: true, Refusal: blocks}},
	{`BLMPOP BZMPOP`, Spec{Keys: Layout{first: 2, counted: true}, Blocks: true, Refusal: blocks}},

	{`XREAD`, Spec{Keys: Layout{streams: true}, ReadOnly: true, RefusedOptions: map[string]string{"BLOCK": blocks}}},
	{`XREADGROUP`, Spec{Keys: Layout{streams: true}, RefusedOptions: map[string]string{"BLOCK": blocks}}},
	{`COPY`, Spec{Keys: firstTwo, RefusedOptions: map[string]string{"DB": reachesFurther}}},
	{`SORT SORT_RO`, Spec{Keys: firstAndStore, RefusedOptions: map[string]string{"BY": reachesFurther, "GET": reachesFurther}}},
	{`GEORADIUS GEORADIUSBYMEMBER`, Spec{Keys: firstAndStore}},
	{`MOVE MIGRATE`, Spec{Keys: FirstArgument, Refusal: reachesFurther}},

	{`SCRIPT`, Spec{Repeatable: true, Refusal: serverWide}},
	{`MEMORY OBJECT PFDEBUG`, Spec{Keys: Layout{first: 1, count: 1}, Refusal: serverWide}},
	{`FLUSHALL FLUSHDB KEYS SCAN RANDOMKEY DBSIZE SWAPDB CONFIG DEBUG SHUTDOWN SAVE BGSAVE BGREWRITEAOF LASTSAVE
		FUNCTION MODULE ACL CLUSTER REPLICAOF SLAVEOF FAILOVER SYNC PSYNC REPLCONF ROLE TRIMSLOTS
		INFO COMMAND LATENCY SLOWLOG HOTKEYS PUBSUB PFSELFTEST LOLWUT`, Spec{Refusal: serverWide}},
	{`CLIENT SELECT AUTH HELLO RESET QUIT MONITOR READONLY READWRITE ASKING
		SUBSCRIBE PSUBSCRIBE SSUBSCRIBE UNSUBSCRIBE PUNSUBSCRIBE SUNSUBSCRIBE`, Spec{Refusal: changesConnection}},
}
