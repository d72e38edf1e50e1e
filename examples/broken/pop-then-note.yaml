# A worker that dies between RPOP and ZADD takes its job with it.
# Mended in ../recipes/reaped-list.yaml.
# Breaks under: crash, lost-reply, resend, clock-skew
name: pop-then-note
workload: queue
ops:
  push:
    command: LPUSH $key $job
  claim:
    steps:
      - {command: RPOP $key, as: popped}
      - {command: [ZADD, $key:leases, "${now_ms + lease_ms}", $popped], when: popped != nil}
    ok: popped != nil
    value: popped
  ack:
    command: ZREM $key:leases $job
    ok: reply == 1
  reap:
    lua: |
      for _, job in ipairs(redis.call('ZRANGEBYSCORE', KEYS[2], '-inf', ARGV[1])) do
        redis.call('ZREM', KEYS[2], job)
        redis.call('RPUSH', KEYS[1], job)
      end
    keys: [$key, $key:leases]
    args: [$now_ms]
