# exit 1, harm over limit: hits in one millisecond are one member, so it has no limit to measure
workload: sliding-window
ops:
  hit:
    lua: redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, ARGV[1] - 60000) return redis.call('ZCARD', KEYS[1]) < 10 and redis.call('ZADD', KEYS[1], ARGV[1], ARGV[1])
    keys: [$key]
    args: [$now_ms]
    ok: reply != nil
