# A cart of two items is sold whole or not at all. A receipt makes a repeated checkout harmless.
# Breaks under: nothing
workload: custom
claims: [contention, crash, expiry, lost-reply, resend]
setup: {command: [HSET, $key:stock, tea, 3, mug, 2, pot, 1]}
ops:
  checkout:
    params: {first: [tea, mug], second: [mug, pot]}
    lua: |
      if redis.call('EXISTS', KEYS[3]) == 1 then return 1 end
      local wanted = {}
      for i = 2, #ARGV do wanted[ARGV[i]] = (wanted[ARGV[i]] or 0) + 1 end
      for item, count in pairs(wanted) do
        if tonumber(redis.call('HGET', KEYS[1], item)) < count then return 0 end
      end
      for item, count in pairs(wanted) do redis.call('HINCRBY', KEYS[1], item, -count) end
      redis.call('RPUSH', KEYS[2], ARGV[1])
      redis.call('SET', KEYS[3], 1, 'EX', 3600)
      return 1
    keys: [$key:stock, $key:orders, $key:receipt:$request_id]
    args: [$request_id, $first, $second]
    ok: reply == 1
observe:
  stock: {command: [HMGET, $key:stock, tea, mug, pot]}
  orders: {command: [LLEN, $key:orders]}
invariants:
  - all(stock, int(#) >= 0)
  - sum(map(stock, int(#))) + 2 * orders == 6
