# GET and ARGV both give strings, and as text "10" is less than "9".
# Mended in ../recipes/two-key-stock.yaml.
# Breaks under: contention
name: compared-as-text
workload: stock
ops:
  init:
    command: [SET, $key, $arg, NX]
    ok: reply == "OK"
  reserve:
    lua: |
      if (redis.call('GET', KEYS[1]) or '0') < ARGV[1] then
        return -1
      end
      return redis.call('DECRBY', KEYS[1], ARGV[1])
    keys: [$key]
    args: [$arg]
    ok: reply >= 0
    value: reply
