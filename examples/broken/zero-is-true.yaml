# In Lua, 0 is true. HEXISTS therefore lets every caller in.
# Mended in ../recipes/hash-lock.yaml.
# Breaks under: contention
name: zero-is-true
workload: reentrant-lock
ops:
  acquire:
    lua: |
      if redis.call('EXISTS', KEYS[1]) == 0 or redis.call('HEXISTS', KEYS[1], ARGV[1]) then
        redis.call('HINCRBY', KEYS[1], ARGV[1], 1)
        return redis.call('PEXPIRE', KEYS[1], ARGV[2])
      end
      return 0
    keys: [$key]
    args: [$owner, $lease_ms]
    ok: reply == 1
  release:
    lua: |
      if redis.call('HEXISTS', KEYS[1], ARGV[1]) == 0 then
        return 0
      end
      if redis.call('HINCRBY', KEYS[1], ARGV[1], -1) == 0 then
        redis.call('DEL', KEYS[1])
      end
      return 1
    keys: [$key]
    args: [$owner]
    ok: reply == 1
