# exit 0, says `5h30m ahead`: the day starts at midnight in India
workload: fixed-window
ops:
  hit:
    lua: |
      local key = KEYS[1] .. ':' .. math.floor((redis.call('TIME')[1] + 19800) / 86400)
      local hits = redis.call('INCR', key)
      redis.call('EXPIRE', key, 86400)
      return hits
    keys: [$key]
    ok: reply <= 4
