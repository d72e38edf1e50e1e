# exit 0, caveat leak: the takeover is one script, and release compares with the timestamp that acquire wrote
workload: lock
ops:
  acquire:
    lua: |
      if (tonumber(redis.call('GET', KEYS[1])) or 0) >= tonumber(ARGV[1]) then return 0 end
      redis.call('SET', KEYS[1], ARGV[2])
      return 1
    keys: [$key]
    args: [$now_ms, "${now_ms + lease_ms}"]
    ok: reply == 1
    remember: {deadline: now_ms + lease_ms}
  release:
    lua: return redis.call('GET', KEYS[1]) == ARGV[1] and tonumber(ARGV[1]) >= tonumber(ARGV[2]) and redis.call('DEL', KEYS[1])
    keys: [$key]
    args: [$deadline, $now_ms]
    ok: reply == 1
