# exit 0, says `for only 1h.`: a visit at the end of an hour is remembered for the shortest time
workload: first-visit
ops:
  visit:
    lua: |
      local hour = math.floor(redis.call('TIME')[1] / 3600)
      if redis.call('EXISTS', KEYS[1] .. ':' .. hour - 1) == 1 then return false end
      return redis.call('SET', KEYS[1] .. ':' .. hour, 1, 'NX', 'EX', 7200)
    keys: [$key]
    ok: reply == "OK"
