# exit 0: a hit that another overtakes is measured from its own reading of the clock
workload: token-bucket
ops:
  hit:
    lua: |
      local now, window = tonumber(ARGV[1]), tonumber(ARGV[2])
      local interval = window / ARGV[3]
      local full = math.max(tonumber(redis.call('GET', KEYS[1]) or 0), now) + interval * ARGV[4]
      if full - now > interval * ARGV[3] + 0.1 then return 0 end
      redis.call('SET', KEYS[1], string.format('%.4f', full), 'PX', window + 1000)
      return 1
    keys: [$key]
    args: [$now_ms, $window_ms, $limit, $arg]
    ok: reply == 1
