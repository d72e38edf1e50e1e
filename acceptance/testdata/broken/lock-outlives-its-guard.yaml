# exit 1, under expiry, harm two holders: a hold that is renewed for ten minutes outlives the key that keeps others out
workload: lock
ops:
  acquire:
    lua: |
      if redis.call('EXISTS', KEYS[1], KEYS[2]) == 2 then return 0 end
      redis.call('SET', KEYS[1], ARGV[1], 'EX', 20)
      redis.call('SET', KEYS[2], 1, 'EX', 600)
      return 1
    keys: [$key, $key:guard]
    args: [$owner]
    ok: reply == 1
  renew:
    lua: if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('EXPIRE', KEYS[1], 20) end return 0
    keys: [$key]
    args: [$owner]
    ok: reply == 1
  release:
    lua: if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0
    keys: [$key]
    args: [$owner]
    ok: reply == 1
