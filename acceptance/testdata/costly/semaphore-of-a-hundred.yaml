# exit 0, says `A lapsed permit`: a high limit of its own leaves room for few walks, and one must still show the variant
workload: semaphore
claims: [expiry]
ops:
  acquire:
    lua: |
      redis.call('zremrangebyscore', KEYS[1], '-inf', ARGV[1] - 10000)
      if redis.call('zcard', KEYS[1]) < 100 then
        redis.call('zadd', KEYS[1], ARGV[1], ARGV[2])
        return ARGV[2]
      end
    keys: [$key]
    args: [$now_ms, $owner]
    ok: reply != nil
  renew:
    lua: |
      if redis.call('zscore', KEYS[1], ARGV[1]) then redis.call('zadd', KEYS[1], ARGV[2], ARGV[1]) return 1 end
    keys: [$key]
    args: [$owner, $now_ms]
    ok: reply == 1
  release:
    command: ZREM $key $owner
    ok: reply == 1
