# exit 0: its capacity is no whole number of hits
workload: token-bucket
ops:
  hit:
    lua: |
      local cap, window, cost = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
      local t = redis.call('TIME'); local now = t[1] * 1000 + math.floor(t[2] / 1000)
      local s = redis.call('HMGET', KEYS[1], 'tokens', 'ts')
      local tokens, ts = tonumber(s[1]) or cap, tonumber(s[2]) or now
      tokens = math.min(cap, tokens + math.max(0, now - ts) * cap / window)
      local ok = tokens >= cost
      if ok then tokens = tokens - cost end
      redis.call('HSET', KEYS[1], 'tokens', tokens, 'ts', now)
      redis.call('PEXPIRE', KEYS[1], window * 2)
      return ok and 1 or 0
    keys: [$key]
    args: [10, 60000, 3]
    ok: reply == 1
