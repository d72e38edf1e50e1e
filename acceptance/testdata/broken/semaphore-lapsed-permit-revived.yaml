# exit 1, under expiry, harm too many holders: a lapsed holder can renew after its place was given away
workload: semaphore
ops:
  acquire:
    lua: |
      local t = redis.call('TIME'); local now = t[1] * 1000 + math.floor(t[2] / 1000)
      if redis.call('ZCOUNT', KEYS[1], '(' .. now, '+inf') >= tonumber(ARGV[3]) then return 0 end
      redis.call('ZADD', KEYS[1], now + ARGV[2], ARGV[1])
      redis.call('PEXPIREAT', KEYS[1], redis.call('ZRANGE', KEYS[1], -1, -1, 'WITHSCORES')[2])
      return 1
    keys: [$key]
    args: [$owner, $lease_ms, $limit]
    ok: reply == 1
  renew:
    lua: |
      local t = redis.call('TIME'); local now = t[1] * 1000 + math.floor(t[2] / 1000)
      if not redis.call('ZSCORE', KEYS[1], ARGV[1]) then return 0 end
      redis.call('ZADD', KEYS[1], 'XX', now + ARGV[2], ARGV[1])
      redis.call('PEXPIREAT', KEYS[1], redis.call('ZRANGE', KEYS[1], -1, -1, 'WITHSCORES')[2])
      return 1
    keys: [$key]
    args: [$owner, $lease_ms]
    ok: reply == 1
  release:
    command: ZREM $key $owner
    ok: reply == 1
