# exit 1, under expiry, harm turned away: PTTL is 0 in a key's last millisecond, and this re-arms the key with its old count
workload: fixed-window
ops:
  hit:
    lua: |
      local n = redis.call('INCR', KEYS[1])
      if redis.call('PTTL', KEYS[1]) < 1 then redis.call('PEXPIRE', KEYS[1], ARGV[1]) end
      return n
    keys: [$key]
    args: [$window_ms]
    ok: reply <= limit
