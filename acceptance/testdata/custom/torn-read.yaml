# exit 1, under contention: a reader sees half a move.
workload: custom
setup: {command: [MSET, $key:a, 5, $key:b, 5]}
ops:
  move: {lua: "redis.call('DECR', KEYS[1]); redis.call('INCR', KEYS[2])", keys: [$key:a, $key:b]}
  total:
    steps:
      - {command: [GET, $key:a], as: a}
      - {command: [GET, $key:b], as: b}
    value: int(a) + int(b)
observe:
  both: {command: [MGET, $key:a, $key:b]}
