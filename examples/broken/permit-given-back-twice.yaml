# A holder whose lease has ended gives back a permit that was already taken back, so
# there is one too many. Mended in ../recipes/counted-permits.yaml.
# Breaks under: expiry, lost-reply, resend
name: permit-given-back-twice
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
      redis.call('ZREM', KEYS[1], ARGV[1])
      redis.call('DECR', KEYS[2])
    keys: [$key:leases, $key:count]
    args: [$owner]
