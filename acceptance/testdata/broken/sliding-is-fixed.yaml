# exit 1, says `workload: fixed-window`: a fixed window under the wrong workload
workload: sliding-window
ops:
  hit:
    lua: |
      local n = redis.call('INCR', KEYS[1])
      if n == 1 then redis.call('PEXPIRE', KEYS[1], ARGV[1]) end
      return n
    keys: [$key]
    args: [$window_ms]
    ok: reply <= limit
