# exit 0: refused hits count, and the recipe says so
workload: sliding-window
options: {refusals: count}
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
