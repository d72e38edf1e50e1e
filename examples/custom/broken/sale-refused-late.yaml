# A repeat buyer is refused only after the decrement, so a unit is lost.
# Mended in ../sale.yaml.
# Breaks under: contention
workload: custom
setup: {command: [SET, $key:stock, 2]}
ops:
  buy:
    params: {buyer: [ann, bob, cy]}
    lua: |
      if tonumber(redis.call('GET', KEYS[1])) <= 0 then return 0 end
      redis.call('DECR', KEYS[1])
      return redis.call('SADD', KEYS[2], ARGV[1])
    keys: [$key:stock, $key:buyers]
    args: [$buyer]
    ok: reply == 1
observe:
  stock: {command: [GET, $key:stock]}
  buyers: {command: [SCARD, $key:buyers]}
invariants:
  - int(stock) >= 0
  - int(stock) + buyers == 2
