# exit 1, under lost-reply, harm counted twice: fifty other adds push the receipt out
workload: counter
claims: [contention, lost-reply]
ops:
  add:
    lua: |
      if redis.call('LPOS', KEYS[2], ARGV[2]) then return end
      redis.call('LPUSH', KEYS[2], ARGV[2])
      redis.call('LTRIM', KEYS[2], 0, 49)
      redis.call('INCRBY', KEYS[1], ARGV[1])
    keys: [$key, $key:seen]
    args: [$arg, $request_id]
  read:
    command: GET $key
    value: reply
