# A caller whose clock is behind stores its older time, so the next caller is given the
# same seconds again. Only the server's TIME survives every skew, as in
# ../recipes/whole-tokens.yaml.
# Breaks under: lost-reply, resend, clock-skew
name: time-turned-back
workload: token-bucket
claims: [contention, crash, expiry, clock-skew]
ops:
  hit:
    lua: |
      local capacity, now, wanted = tonumber(ARGV[1]), tonumber(ARGV[3]), tonumber(ARGV[4])
      local rate = capacity / ARGV[2]
      local counted = tonumber(redis.call('GET', KEYS[2])) or 0
      local tokens = math.min(capacity, (tonumber(redis.call('GET', KEYS[1])) or capacity) + math.max(now - counted, 0) * rate)
      local allowed = tokens >= wanted
      redis.call('SETEX', KEYS[1], 2 * ARGV[2], allowed and tokens - wanted or tokens)
      redis.call('SETEX', KEYS[2], 2 * ARGV[2], now)
      return allowed and 1 or 0
    keys: [$key:tokens, $key:time]
    args: [$limit, $window_s, $now_s, $arg]
    ok: reply == 1
