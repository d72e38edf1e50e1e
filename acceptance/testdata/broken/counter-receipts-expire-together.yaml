# exit 1, under lost-reply, harm counted twice: all receipts go a day after the first, however new they are
workload: counter
claims: [contention, lost-reply]
ops:
  add:
    lua: |
      if redis.call('SADD', KEYS[2], ARGV[2]) == 0 then return end
      if redis.call('SCARD', KEYS[2]) == 1 then redis.call('EXPIRE', KEYS[2], 86400) end
      redis.call('INCRBY', KEYS[1], ARGV[1])
    keys: [$key, $key:seen]
    args: [$arg, $request_id]
  read:
    command: GET $key
    value: reply
