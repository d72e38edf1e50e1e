# exit 1, under contention: once 20 events have built up, one that comes between LRANGE and DEL is lost
workload: custom
ops:
  track:
    lua: redis.call('INCR', KEYS[2]) return redis.call('RPUSH', KEYS[1], 'e')
    keys: [$key:buf, $key:total]
  flush:
    steps:
      - {command: LRANGE $key:buf 0 -1, as: batch}
      - {command: MULTI, when: &c len(batch) >= 20}
      - {command: [INCRBY, $key:saved, "${len(batch)}"], when: *c}
      - {command: DEL $key:buf, when: *c}
      - {command: EXEC, when: *c}
observe:
  buf: {command: LLEN $key:buf}
  saved: {command: GET $key:saved}
  total: {command: GET $key:total}
invariants:
  - buf + int(saved) == int(total)
