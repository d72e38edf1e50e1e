# Stock in two keys, with negative codes: -1 for a missing item, -2 for too few units.
# Breaks under: lost-reply, resend
name: two-key-stock
workload: stock
ops:
  init:
    command: [MSETNX, $key:available, $arg, $key:reserved, 0]
    ok: reply == 1
  reserve:
    lua: |
      local available = redis.call('GET', KEYS[1])
      if not available then
        return -1
      elseif tonumber(available) < tonumber(ARGV[1]) then
        return -2
      end
      redis.call('INCRBY', KEYS[2], ARGV[1])
      return redis.call('DECRBY', KEYS[1], ARGV[1])
    keys: [$key:available, $key:reserved]
    args: [$arg]
    ok: reply >= 0
    value: reply
  read:
    command: [MGET, $key:available, $key:reserved]
    value: reply[0]
    reserved: reply[1]
