# exit 0, caveat retention: the whole sale expires.
workload: custom
setup: {command: [SET, $key:stock, 2, EX, 86400]}
ops:
  buy:
    lua: |
      if tonumber(redis.call('GET', KEYS[1]) or 0) < 1 then return 0 end
      redis.call('DECR', KEYS[1])
      redis.call('HSET', KEYS[2], ARGV[1], ARGV[2])
      redis.call('EXPIRE', KEYS[2], 86400)
      return 1
    keys: [$key:stock, $key:orders]
    args: [$request_id, $now_ms]
    ok: reply == 1
observe:
  stock: {command: [GET, $key:stock]}
  orders: {command: [HGETALL, $key:orders]}
invariants: int(stock) + len(orders) / 2 == 2
