# The key expires before the bucket would have refilled, and a missing key is a full
# bucket. Mended in ../recipes/whole-tokens.yaml.
# Breaks under: expiry, lost-reply, resend
name: bucket-expires-early
workload: token-bucket
ops:
  hit:
    lua: |
      local capacity, cost = tonumber(ARGV[1]), tonumber(ARGV[3])
      local interval = ARGV[2] / capacity
      local time = redis.call('TIME')
      local now = time[1] * 1000 + math.floor(time[2] / 1000)
      local stored = redis.call('HMGET', KEYS[1], 'tokens', 'at')
      local at = tonumber(stored[2]) or now
      local earned = math.floor((now - at) / interval)
      local tokens = math.min(capacity, (tonumber(stored[1]) or capacity) + earned)
      if tokens < cost then
        return 0
      end
      redis.call('HSET', KEYS[1], 'tokens', tokens - cost, 'at', at + earned * interval)
      redis.call('PEXPIRE', KEYS[1], math.ceil(ARGV[2] / 2))
      return 1
    keys: [$key]
    args: [$limit, $window_ms, $arg]
    ok: reply == 1
