# exit 0: with XX, a renewal brings back no permit that was cleared away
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
  renew: {command: [ZADD, $key, XX, "${now_ms + lease_ms}", $owner]}
  release: {command: [ZREM, $key, $owner], ok: reply == 1}
