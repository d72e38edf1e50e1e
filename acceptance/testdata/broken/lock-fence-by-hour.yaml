# exit 1, under expiry, harm stale token: the fencing tokens start again on the hour
workload: lock
ops:
  acquire:
    lua: |
      if not redis.call('SET', KEYS[1], ARGV[1], 'NX', 'EX', 10) then return 0 end
      return redis.call('INCR', KEYS[1] .. ':' .. math.floor(redis.call('TIME')[1] / 3600))
    keys: [$key]
    args: [$owner]
    ok: reply > 0
    value: reply
  release:
    lua: if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0
    keys: [$key]
    args: [$owner]
    ok: reply == 1
