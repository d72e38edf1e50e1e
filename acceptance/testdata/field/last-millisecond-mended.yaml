# exit 0: only a PTTL of -1 means that the key has no expiry
workload: fixed-window
ops:
  hit:
    lua: |
      local n = redis.call('INCR', KEYS[1])
      if redis.call('PTTL', KEYS[1]) == -1 then redis.call('PEXPIRE', KEYS[1], ARGV[1]) end
      return n
    keys: [$key]
    args: [$window_ms]
    ok: reply <= limit
