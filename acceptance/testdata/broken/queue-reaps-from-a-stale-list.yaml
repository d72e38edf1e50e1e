# exit 1, under expiry, harm given twice: between its two steps the job is reaped and claimed again, so ZREM finds it
workload: queue
ops:
  push: {command: [RPUSH, $key, $job]}
  claim:
    lua: |
      local job = redis.call('LPOP', KEYS[1])
      if job then redis.call('ZADD', KEYS[2], ARGV[1] + ARGV[2], job) end
      return job
    keys: [$key, "$key:due"]
    args: [$now_ms, $lease_ms]
    ok: reply != nil
  ack: {command: [ZREM, "$key:due", $job], ok: reply == 1}
  reap:
    steps:
      - {command: [ZRANGE, "$key:due", 0, $now_ms, BYSCORE, LIMIT, 0, 1], as: lapsed}
      - lua: if redis.call('ZREM', KEYS[2], ARGV[1]) == 1 then redis.call('LPUSH', KEYS[1], ARGV[1]) end
        keys: [$key, "$key:due"]
        args: ["${lapsed[0]}"]
        when: len(lapsed) > 0
