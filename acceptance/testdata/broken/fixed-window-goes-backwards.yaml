# exit 1, under expiry, harm over limit: a caller who read the clock just before the window ended resets the new one
workload: fixed-window
ops:
  hit:
    lua: |
      if redis.call('HGET', KEYS[1], 'window') ~= ARGV[1] then
        redis.call('HSET', KEYS[1], 'window', ARGV[1], 'hits', 0)
      end
      return redis.call('HINCRBY', KEYS[1], 'hits', 1)
    keys: [$key]
    args: ["${int(now_ms / window_ms)}"]
    ok: reply <= limit
