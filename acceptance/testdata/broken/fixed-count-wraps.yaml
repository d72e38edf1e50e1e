# exit 1, harm over limit: refusals are counted too, in eight bits
workload: fixed-window
ops:
  hit:
    lua: |
      local count = redis.call('BITFIELD', KEYS[1], 'INCRBY', 'u8', 0, 1)[1]
      if redis.call('PTTL', KEYS[1]) == -1 then redis.call('PEXPIRE', KEYS[1], 60000) end
      return count
    keys: [$key]
    ok: reply <= 10
