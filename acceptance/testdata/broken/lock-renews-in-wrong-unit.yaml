# exit 1, under expiry: ten seconds were meant, so this is no lease of its own
workload: lock
ops:
  acquire:
    command: [SET, $key, $owner, NX, EX, 10]
    ok: reply == "OK"
  renew:
    lua: if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('EXPIRE', KEYS[1], 10000) end return 0
    keys: [$key]
    args: [$owner]
    ok: reply == 1
  release:
    lua: if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0
    keys: [$key]
    args: [$owner]
    ok: reply == 1
