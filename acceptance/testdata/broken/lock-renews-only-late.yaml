# exit 1, under expiry: a renewal in the first three seconds says yes and does nothing, which is more than rounding
workload: lock
ops:
  acquire:
    command: SET $key $owner NX PX 30000
    ok: reply == "OK"
  renew:
    lua: |
      if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
      return redis.call('PTTL', KEYS[1]) > 27000 and 1 or redis.call('PEXPIRE', KEYS[1], 30000)
    keys: [$key]
    args: [$owner]
    ok: reply == 1
  release:
    lua: if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0
    keys: [$key]
    args: [$owner]
    ok: reply == 1
