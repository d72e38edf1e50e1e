# exit 1, under expiry, harm over limit: it counts microseconds, so it gets no second of slack
workload: token-bucket
terms: {limit: 600, window: 1s}
ops:
  hit:
    lua: |
      local burst, window, cost = tonumber(ARGV[1]), ARGV[2] * 1000, tonumber(ARGV[3])
      local t = redis.call('TIME'); local now = t[1] * 1000000 + t[2]
      local interval = math.floor(window / burst / 1000) * 1000
      local tat = math.max(tonumber(redis.call('GET', KEYS[1])) or now, now)
      local new = tat + cost * interval
      if new - now > burst * interval then return 0 end
      redis.call('SET', KEYS[1], string.format('%.0f', new), 'PX', math.ceil((new - now) / 1000))
      return 1
    keys: [$key]
    args: [600, 1000, $arg]
    ok: reply == 1
