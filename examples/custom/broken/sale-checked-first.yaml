# The application checks the buyer, and only then runs the script. A double click buys two units.
# Mended in ../sale.yaml.
# Breaks under: contention
workload: custom
setup: {command: [SET, $key:stock, 2]}
ops:
  buy:
    params: {buyer: [ann, bob, cy]}
    steps:
      - {command: [SISMEMBER, $key:buyers, $buyer], as: bought}
      - when: bought == 0
        lua: |
          if tonumber(redis.call('GET', KEYS[1])) <= 0 then return 0 end
          redis.call('DECR', KEYS[1])
          redis.call('SADD', KEYS[2], ARGV[1])
          return 1
        keys: [$key:stock, $key:buyers]
        args: [$buyer]
        as: sold
    ok: sold == 1
  cancel:
    params: {buyer: [ann, bob, cy]}
    script: ../cancel.lua
    keys: [$key:stock, $key:buyers]
    args: [$buyer]
    ok: reply == 1
observe:
  stock: {command: [GET, $key:stock]}
  buyers: {command: [SCARD, $key:buyers]}
invariants:
  - int(stock) >= 0
  - int(stock) + buyers == 2
