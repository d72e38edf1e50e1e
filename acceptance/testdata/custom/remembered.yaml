# exit 0: a client cancels the order that it remembers.
workload: custom
setup: {command: [SET, $key:stock, 2]}
ops:
  order:
    lua: |
      if tonumber(redis.call('GET', KEYS[1])) < 1 then return false end
      redis.call('DECR', KEYS[1]); redis.call('SADD', KEYS[2], ARGV[1]); return ARGV[1]
    keys: [$key:stock, $key:orders]
    args: [$owner]
    ok: reply != nil
    value: reply
    remember: {mine: reply}
  cancel:
    lua: |
      if redis.call('SREM', KEYS[2], ARGV[1]) == 0 then return 0 end
      redis.call('INCR', KEYS[1]); return 1
    keys: [$key:stock, $key:orders]
    args: [$mine]
    ok: reply == 1
observe:
  stock: {command: [GET, $key:stock]}
  orders: {command: [SMEMBERS, $key:orders]}
invariants: int(stock) + len(orders) == 2
