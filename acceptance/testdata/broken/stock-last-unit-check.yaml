# exit 1, harm oversold, says `No race is needed`: checks for any stock at all, and not for the quantity
workload: stock
ops:
  init: {command: SET $key $arg NX, ok: reply == "OK"}
  reserve:
    lua: |
      if (tonumber(redis.call('GET', KEYS[1])) or 0) <= 0 then return {0} end
      return {1, redis.call('DECRBY', KEYS[1], ARGV[1])}
    keys: [$key]
    args: [$arg]
    ok: reply[0] == 1
    value: reply[1]
