# exit 1, under lost-reply, harm counted twice: a repeat after midnight looks in another day's receipts
workload: counter
claims: [contention, lost-reply]
ops:
  add:
    lua: |
      local day = math.floor(redis.call('TIME')[1] / 86400)
      if redis.call('SADD', KEYS[2] .. day, ARGV[2]) == 1 then redis.call('INCRBY', KEYS[1], ARGV[1]) end
    keys: [$key, $key:seen]
    args: [$arg, $request_id]
  read:
    command: GET $key
    value: reply
