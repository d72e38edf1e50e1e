# exit 0: renew takes a free lock again, and the recipe says so
workload: lock
options: {renew: retakes}
ops:
  acquire:
    command: [SET, $key, $owner, NX, PX, $lease_ms]
    ok: reply == "OK"
  renew:
    lua: |
      local v=redis.call('GET',KEYS[1])
      if v and v~=ARGV[1] then return 0 end
      redis.call('SET',KEYS[1],ARGV[1],'PX',ARGV[2])
      return 1
    keys: [$key]
    args: [$owner, $lease_ms]
    ok: reply == 1
  release:
    lua: |
      if redis.call('GET',KEYS[1])==ARGV[1] then return redis.call('DEL',KEYS[1]) end
      return 0
    keys: [$key]
    args: [$owner]
    ok: reply == 1
