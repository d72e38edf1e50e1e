# exit 0, caveat range, says `ask for the same lease`: a shorter lease would evict a longer one
workload: semaphore
ops:
  acquire:
    lua: |
      local t = redis.call('TIME'); local now = t[1] * 1000 + math.floor(t[2] / 1000)
      redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - ARGV[2])
      if redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[3]) then return 0 end
      redis.call('ZADD', KEYS[1], now, ARGV[1])
      return 1
    keys: [$key]
    args: [$owner, $lease_ms, $limit]
    ok: reply == 1
  release:
    command: ZREM $key $owner
