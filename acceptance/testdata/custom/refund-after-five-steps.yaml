# exit 1, under contention, harm broken invariant: only an order that has gone through every stage can be refunded twice
workload: custom
x-advance: &advance
  lua: return (redis.call('GET', KEYS[1]) or '') == ARGV[1] and redis.call('SET', KEYS[1], ARGV[2])
  keys: [$key]
  ok: reply != nil
ops:
  place: {<<: *advance, args: ["", placed]}
  confirm: {<<: *advance, args: [placed, confirmed]}
  pay: {<<: *advance, args: [confirmed, paid]}
  ship: {<<: *advance, args: [paid, shipped]}
  deliver: {<<: *advance, args: [shipped, delivered]}
  refund:
    steps:
      - {command: [GET, $key], as: stage}
      - lua: redis.call('SET', KEYS[1], 'refunded') return redis.call('INCR', KEYS[2])
        keys: [$key, "$key:refunds"]
        when: stage == "delivered"
    ok: stage == "delivered"
observe:
  stage: {command: [GET, $key]}
  refunds: {command: [GET, "$key:refunds"]}
invariants: [int(refunds) <= 1]
