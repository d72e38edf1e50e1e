# exit 2, says `has no limit of 20000 or less`: it cannot be judged, and must not be accused
workload: fixed-window
ops:
  hit:
    lua: local hits = redis.call('INCR', KEYS[1]) redis.call('EXPIRE', KEYS[1], 86400, 'NX') return hits
    keys: [$key]
    ok: reply <= 100000
