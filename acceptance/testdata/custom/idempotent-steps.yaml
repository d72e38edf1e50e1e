# exit 0: two steps that commute, with no crash claimed.
workload: custom
claims: [contention, expiry]
ops:
  tag:
    params: {t: [a, b, c, d, e, f, g]}
    steps:
      - {command: [SADD, $key:tags, $t]}
      - {command: [HINCRBY, $key:counts, $t, 1]}
observe:
  tags: {command: [SMEMBERS, $key:tags]}
  counts: {lua: "return redis.call('HGETALL', KEYS[1])", keys: [$key:counts]}
