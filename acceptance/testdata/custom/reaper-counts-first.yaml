# exit 1, under expiry: two reapers put back the same hold.
workload: custom
claims: [contention, crash, expiry]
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
    steps:
      - {command: [ZCOUNT, $key:holds, 0, $now_ms], as: n}
      - {command: [MULTI], when: n > 0}
      - {command: [ZREMRANGEBYSCORE, $key:holds, 0, $now_ms], when: n > 0}
      - {command: [INCRBY, $key:stock, $n], when: n > 0}
      - {command: [EXEC], when: n > 0}
    ok: n > 0
observe:
  stock: {command: [GET, $key:stock]}
  holds: {command: [ZRANGE, $key:holds, 0, -1, WITHSCORES]}
invariants: int(stock) + len(holds) / 2 == 2
