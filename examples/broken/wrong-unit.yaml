# EX counts seconds, so the lease is a thousand times too long.
# Mended in ../recipes/token-lock.yaml.
# Breaks under: expiry, lost-reply, resend
name: wrong-unit
workload: lock
ops:
  acquire:
    command: [SET, $key, $owner, NX, EX, $lease_ms]
    ok: reply == "OK"
  release:
    lua: return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1])
    keys: [$key]
    args: [$owner]
    ok: reply == 1
