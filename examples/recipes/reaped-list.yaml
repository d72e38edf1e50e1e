# A list of jobs. A claim pops one and notes its lease in the same script, and a reaper
# puts back those whose lease has ended.
# Breaks under: lost-reply, resend
name: reaped-list
workload: queue
ops:
  push:
    command: LPUSH $key $job
  claim:
    lua: |
      local job = redis.call('RPOP', KEYS[1])
      if job then
        local time = redis.call('TIME')
        redis.call('ZADD', KEYS[2], time[1] * 1000 + math.floor(time[2] / 1000) + ARGV[1], job)
      end
      return job
    keys: [$key, $key:leases]
    args: [$lease_ms]
    ok: reply != nil
  ack:
    command: ZREM $key:leases $job
    ok: reply == 1
  reap:
    lua: |
      local time = redis.call('TIME')
      for _, job in ipairs(redis.call('ZRANGEBYSCORE', KEYS[2], '-inf', time[1] * 1000 + math.floor(time[2] / 1000))) do
        redis.call('ZREM', KEYS[2], job)
        redis.call('RPUSH', KEYS[1], job)
      end
    keys: [$key, $key:leases]
