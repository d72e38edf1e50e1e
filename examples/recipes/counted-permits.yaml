# A semaphore that keeps a count beside its sorted set of leases. A release lowers the
# count only if it removed a lease.
# Breaks under: lost-reply, resend
name: counted-permits
workload: semaphore
ops:
  acquire:
    lua: |
      local time = redis.call('TIME')
      local now = time[1] * 1000 + math.floor(time[2] / 1000)
      local lapsed = redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now)
      local room = redis.call('INCRBY', KEYS[2], 0 - lapsed) < tonumber(ARGV[3])
      if room then
        redis.call('INCR', KEYS[2])
        redis.call('ZADD', KEYS[1], now + ARGV[2], ARGV[1])
      end
      return room and 1 or 0
    keys: [$key:leases, $key:count]
    args: [$owner, $lease_ms, $limit]
    ok: reply == 1
  release:
    lua: |
      if redis.call('ZREM', KEYS[1], ARGV[1]) == 1 then
        redis.call('DECR', KEYS[2])
      end
    keys: [$key:leases, $key:count]
    args: [$owner]
