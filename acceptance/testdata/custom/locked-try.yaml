# exit 1, harm turned away: busy is a refusal.
workload: custom
claims: [contention]
setup: {command: [HSET, $key, a, 10, b, 10]}
ops:
  move:
    params: {from: [a], to: [b], amount: [5]}
    steps:
      - {command: [SET, $key:lock, $owner, NX, PX, 5000], as: got}
      - {command: [HGET, $key, $from], as: have, when: got != nil}
      - {command: [MULTI], when: &c int(have) >= amount}
      - {command: [HINCRBY, $key, $from, -$amount], when: *c}
      - {command: [HINCRBY, $key, $to, $amount], when: *c}
      - {command: [EXEC], when: *c}
      - lua: if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end
        keys: [$key:lock]
        args: [$owner]
    ok: *c
observe:
  money: {command: [HVALS, $key]}
invariants: all(money, int(#) >= 0)
