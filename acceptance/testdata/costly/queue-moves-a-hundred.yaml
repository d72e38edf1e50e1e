# exit 1, under expiry, harm job lost, says `more steps`: it moves 100 lapsed jobs, and removes them all
workload: queue
ops:
  push:
    command: RPUSH $key $job
  claim:
    steps:
      - lua: |
          local t = redis.call('TIME'); local now = t[1] * 1000 + math.floor(t[2] / 1000)
          local val = redis.call('ZRANGEBYSCORE', KEYS[2], '-inf', now, 'LIMIT', 0, 100)
          if #val > 0 then
            redis.call('ZREMRANGEBYSCORE', KEYS[2], '-inf', now)
            redis.call('RPUSH', KEYS[1], unpack(val))
          end
        keys: [$key, $key:reserved]
      - lua: |
          local t = redis.call('TIME'); local now = t[1] * 1000 + math.floor(t[2] / 1000)
          local job = redis.call('LPOP', KEYS[1])
          if job then redis.call('ZADD', KEYS[2], now + ARGV[1], job) end
          return job
        keys: [$key, $key:reserved]
        args: [$lease_ms]
    ok: reply != nil
  ack:
    command: ZREM $key:reserved $job
    ok: reply == 1
