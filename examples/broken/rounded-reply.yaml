# INCRBY's reply passes through a Lua number, which rounds above 2^53, so the
# caller is not told the stored value.
# Mended in the recipe that "bench init counter" writes.
# Breaks under: contention
name: rounded-reply
workload: counter
ops:
  add:
    lua: return redis.call('INCRBY', KEYS[1], ARGV[1])
    keys: [$key]
    args: [$arg]
    value: reply
  read:
    command: [GET, $key]
    value: reply
