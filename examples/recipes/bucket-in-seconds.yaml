# A token bucket as API gateways often write it: two keys, a rate a second, and the
# caller's time in whole seconds. A caller whose time is older does not turn it back.
# Breaks under: lost-reply, resend, clock-skew
name: bucket-in-seconds
workload: token-bucket
ops:
  hit:
    lua: |
      local capacity, now, wanted = tonumber(ARGV[1]), tonumber(ARGV[3]), tonumber(ARGV[4])
      local rate = capacity / ARGV[2]
      local counted = tonumber(redis.call('GET', KEYS[2])) or 0
      now = math.max(now, counted)
      local tokens = math.min(capacity, (tonumber(redis.call('GET', KEYS[1])) or capacity) + (now - counted) * rate)
      local allowed = tokens >= wanted
      redis.call('SETEX', KEYS[1], 2 * ARGV[2], allowed and tokens - wanted or tokens)
      redis.call('SETEX', KEYS[2], 2 * ARGV[2], now)
      return allowed and 1 or 0
    keys: [$key:tokens, $key:time]
    args: [$limit, $window_s, $now_s, $arg]
    ok: reply == 1
