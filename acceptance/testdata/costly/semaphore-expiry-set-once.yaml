# exit 1, under expiry, harm too many holders: the key goes after an hour, with live holders in it
workload: semaphore
ops:
  acquire:
    lua: |
      local t = redis.call('TIME'); local now = t[1] * 1000 + math.floor(t[2] / 1000)
      redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - 60000)
      if redis.call('ZCARD', KEYS[1]) >= 20 then return 0 end
      redis.call('ZADD', KEYS[1], now, ARGV[1])
      redis.call('EXPIRE', KEYS[1], 3600, 'NX')
      return 1
    keys: [$key]
    args: [$owner]
    ok: reply == 1
  release:
    command: ZREM $key $owner
