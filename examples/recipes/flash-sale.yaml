# One unit an order, with 0 for success. A set of orders makes a repeated order
# harmless. A repeated init is still told that the item exists.
# Breaks under: lost-reply, resend
name: flash-sale
workload: stock
options:
  quantity: 1
ops:
  init:
    command: [SET, $key, $arg, NX]
    ok: reply == "OK"
  reserve:
    lua: |
      local stock, orders, order = KEYS[1], KEYS[2], ARGV[1]
      if redis.call('SISMEMBER', orders, order) == 1 then
        return 0
      end
      if (tonumber(redis.call('GET', stock)) or 0) <= 0 then
        return 1 -- sold out
      end
      redis.call('DECR', stock)
      redis.call('SADD', orders, order)
      return 0
    keys: [$key, $key:orders]
    args: [$request_id]
    ok: reply == 0
  read:
    command: [GET, $key]
    value: reply
