# exit 1, under expiry, harm over limit: at a high rate, the fraction of a millisecond is much of a token's time
workload: token-bucket
ops:
  hit:
    lua: |
      local now, window = tonumber(ARGV[1]), tonumber(ARGV[2])
      local interval = math.floor(window / ARGV[3])
      local full = math.max(tonumber(redis.call('GET', KEYS[1]) or 0), now) + interval * ARGV[4]
      if full - now > interval * ARGV[3] + 0.1 then return 0 end
      redis.call('SET', KEYS[1], string.format('%.4f', full), 'PX', window + 1000)
      return 1
    keys: [$key]
    args: [$now_ms, $window_ms, $limit, $arg]
    ok: reply == 1
