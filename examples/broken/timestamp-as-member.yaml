# The time is also the sorted set's member, so two hits at one time count as one.
# Mended in ../recipes/sliding-log.yaml.
# Breaks under: contention
name: timestamp-as-member
workload: sliding-window
ops:
  hit:
    lua: |
      local limit, window, now = tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3]
      redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, now - window * 1000)
      if redis.call('ZCARD', KEYS[1]) >= limit then
        return 0
      end
      redis.call('ZADD', KEYS[1], now, now)
      redis.call('PEXPIRE', KEYS[1], window)
      return 1
    keys: [$key]
    args: [$limit, $window_ms, $now_us]
    ok: reply == 1
