# exit 1, under expiry, harm broken invariant, says `nothing made up for that`: a lapsed hold is not put back.
workload: custom
setup: {command: [SET, $key:stock, 1, EX, 86400]}
ops:
  hold:
    lua: |
      if tonumber(redis.call('GET', KEYS[1]) or 0) < 1 then return 0 end
      redis.call('DECR', KEYS[1])
      redis.call('SET', KEYS[2], 1, 'EX', 900)
      return 1
    keys: [$key:stock, $key:held]
    ok: reply == 1
observe:
  stock: {command: [GET, $key:stock]}
  held: {command: [EXISTS, $key:held]}
invariants: int(stock) + held == 1
