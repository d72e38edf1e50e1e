# Each item is taken by a script of its own, and the first is put back if the second has run out.
# Meanwhile another cart is refused for want of that item. Mended in ../cart.yaml.
# Breaks under: contention
workload: custom
x-take: &take
  lua: |
    if tonumber(redis.call('HGET', KEYS[1], ARGV[1])) < 1 then return 0 end
    redis.call('HINCRBY', KEYS[1], ARGV[1], -1)
    return 1
  keys: [$key:stock]
setup: {command: [HSET, $key:stock, tea, 3, mug, 2, pot, 1]}
ops:
  checkout:
    params: {first: [tea, mug], second: [mug, pot]}
    steps:
      - {<<: *take, args: [$first], as: one}
      - {<<: *take, args: [$second], as: two, when: one == 1}
      - {command: [HINCRBY, $key:stock, $first, 1], when: two == 0}
      - {command: [RPUSH, $key:orders, $request_id], when: two == 1}
    ok: two == 1
observe:
  stock: {command: [HMGET, $key:stock, tea, mug, pot]}
  orders: {command: [LLEN, $key:orders]}
invariants:
  - all(stock, int(#) >= 0)
  - sum(map(stock, int(#))) + 2 * orders == 6
