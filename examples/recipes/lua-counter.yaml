# INCRBY's reply passes through a Lua number, which rounds above 2^53, so the
# caller is not told the stored value there. That is a caveat, and no violation.
# Breaks under: lost-reply, resend
name: lua-counter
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
