# A hit that costs more than is left is refused, and empties the bucket all the same.
# Mended in ../recipes/whole-tokens.yaml.
# Breaks under: contention
name: refusal-takes-tokens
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
      redis.call('HSET', KEYS[1], 'tokens', math.max(tokens - cost, 0), 'at', at + earned * interval)
      redis.call('PEXPIRE', KEYS[1], ARGV[2])
      return tokens >= cost and 1 or 0
    keys: [$key]
    args: [$limit, $window_ms, $arg]
    ok: reply == 1
