# exit 1, under expiry, harm turned away: a renewal with no answer adds a permit whose place has been taken
workload: semaphore
ops:
  acquire:
    lua: |
      redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, ARGV[1])
      if redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[4]) then return 0 end
      return redis.call('ZADD', KEYS[1], ARGV[1] + ARGV[2], ARGV[3])
    keys: [$key]
    args: [$now_ms, $lease_ms, $owner, $limit]
    ok: reply == 1
  renew: {command: [ZADD, $key, "${now_ms + lease_ms}", $owner]}
  release: {command: [ZREM, $key, $owner], ok: reply == 1}
