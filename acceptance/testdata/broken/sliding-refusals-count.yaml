# exit 1, says `refusals: count`: refused hits stay in the set, which some mean and others do not
workload: sliding-window
ops:
  hit:
    lua: |
      redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, ARGV[1] - ARGV[2])
      redis.call('ZADD', KEYS[1], ARGV[1], ARGV[3])
      redis.call('PEXPIRE', KEYS[1], ARGV[2])
      return redis.call('ZCARD', KEYS[1])
    keys: [$key]
    args: [$now_ms, $window_ms, $request_id]
    ok: reply <= limit
