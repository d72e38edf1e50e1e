# exit 1, under contention: at the cap of 100, an invite between the two steps of an accept is one too many
workload: custom
ops:
  invite:
    lua: if (redis.call('GET', KEYS[1]) or 0) + (redis.call('GET', KEYS[2]) or 0) >= 100 then return 0 end redis.call('INCR', KEYS[1]) return 1
    keys: [$key:invited, $key:members]
    ok: reply == 1
  accept:
    steps:
      - {lua: "if tonumber(redis.call('GET', KEYS[1]) or 0) < 1 then return 0 end redis.call('DECR', KEYS[1]) return 1", keys: [$key:invited], as: got}
      - {command: INCR $key:members, when: got == 1}
    ok: got == 1
claims: [contention]
observe:
  invited: {command: GET $key:invited}
  members: {command: GET $key:members}
invariants:
  - int(invited) + int(members) <= 100
