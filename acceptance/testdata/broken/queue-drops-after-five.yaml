# exit 1, under expiry, harm job lost: a job is deleted after five deliveries
workload: queue
ops:
  push:
    steps:
      - {command: TIME, as: t}
      - {command: INCR $key:seq, as: n}
      - {command: MULTI}
      - {command: [ZADD, $key, "${int(t[0]) * 1000 + int(int(t[1]) / 1000)}", $n]}
      - {command: HSET $key:Q $n $job}
      - {command: EXEC}
  claim:
    lua: |
      local t = redis.call('TIME'); local now = t[1] * 1000 + math.floor(t[2] / 1000)
      local id = redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', now, 'LIMIT', 0, 1)[1]
      if not id then return {} end
      redis.call('ZADD', KEYS[1], now + ARGV[1], id)
      local rc = redis.call('HINCRBY', KEYS[2], id .. ':rc', 1)
      if rc > 5 then redis.call('ZREM', KEYS[1], id); redis.call('HDEL', KEYS[2], id); return {} end
      return {id, redis.call('HGET', KEYS[2], id)}
    keys: [$key, $key:Q]
    args: [$lease_ms]
    ok: len(reply) > 0
    value: reply[1]
    remember: {id: "reply[0]"}
  ack:
    steps:
      - {command: MULTI}
      - {command: ZREM $key $id, as: gone}
      - {command: HDEL $key:Q $id $id:rc}
      - {command: EXEC}
    ok: gone == 1
