# exit 1, under clock-skew: it trusts the caller.
workload: custom
claims: [contention, crash, expiry, clock-skew]
setup: {command: [SET, $key:stock, 2]}
ops:
  hold:
    params: {who: [ann, bob, cy]}
    lua: |
      if redis.call('ZSCORE', KEYS[2], ARGV[1]) or tonumber(redis.call('GET', KEYS[1])) < 1 then return 0 end
      redis.call('DECR', KEYS[1]); redis.call('ZADD', KEYS[2], ARGV[2] + 900000, ARGV[1]); return 1
    keys: [$key:stock, $key:holds]
    args: [$who, $now_ms]
    ok: reply == 1
  reap:
    lua: |
      local n = redis.call('ZREMRANGEBYSCORE', KEYS[2], 0, ARGV[1])
      redis.call('INCRBY', KEYS[1], n); return n
    keys: [$key:stock, $key:holds]
    args: [$now_ms]
    ok: reply > 0
    value: reply
observe:
  stock: {command: [GET, $key:stock]}
  holds: {command: [ZRANGE, $key:holds, 0, -1, WITHSCORES]}
invariants: int(stock) + len(holds) / 2 == 2
