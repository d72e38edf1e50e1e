# exit 0: its window only moves forward, so a late caller counts in the new one
workload: fixed-window
ops:
  hit:
    lua: |
      if tonumber(redis.call('HGET', KEYS[1], 'window') or 0) < tonumber(ARGV[1]) then
        redis.call('HSET', KEYS[1], 'window', ARGV[1], 'hits', 0)
      end
      return redis.call('HINCRBY', KEYS[1], 'hits', 1)
    keys: [$key]
    args: ["${int(now_ms / window_ms)}"]
    ok: reply <= limit
