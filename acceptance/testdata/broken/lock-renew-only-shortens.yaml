# exit 1, under expiry, says `renew.lua answered 1 and changed nothing`: the comparison is the wrong way round
workload: lock
ops:
  acquire:
    command: [SET, $key, $owner, NX, PX, $lease_ms]
    ok: reply == "OK"
  renew:
    lua: |
      if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
      if redis.call('PTTL', KEYS[1]) > tonumber(ARGV[2]) then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end
      return 1
    keys: [$key]
    args: [$owner, $lease_ms]
    ok: reply == 1
  release:
    lua: return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1])
    keys: [$key]
    args: [$owner]
    ok: reply == 1
