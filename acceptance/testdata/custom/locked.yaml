# exit 0: a crashed holder keeps the others waiting, and is whole or absent.
workload: custom
claims: [contention, crash]
setup: {command: [HSET, $key, a, 10, b, 10]}
ops:
  move:
    params: {from: [a], to: [b], amount: [6]}
    steps:
      - {command: [SET, $key:lock, $owner, NX, PX, 5000], as: got, retry: got == nil}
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
