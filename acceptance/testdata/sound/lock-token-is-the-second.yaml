# exit 0, caveat range, says `a second or more`: only with a shorter lease can two holders have the same token
workload: lock
ops:
  acquire:
    lua: local second = redis.call('TIME')[1] return redis.call('SET', KEYS[1], second, 'NX', 'PX', ARGV[1]) and second
    keys: [$key]
    args: [$lease_ms]
    ok: reply != nil
    remember: {second: reply}
  release:
    lua: if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0
    keys: [$key]
    args: [$second]
    ok: reply == 1
