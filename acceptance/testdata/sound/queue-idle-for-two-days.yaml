# exit 3, says `45 hours or more`: exploration cannot make a pending entry so old, which is no fault of the code
workload: queue
terms: {lease: 48h}
ops:
  push:
    lua: |
      redis.pcall('XGROUP', 'CREATE', KEYS[1], 'workers', 0, 'MKSTREAM')
      redis.call('XADD', KEYS[1], '*', 'job', ARGV[1])
    keys: [$key]
    args: [$job]
  claim:
    lua: |
      if redis.call('EXISTS', KEYS[1]) == 0 then return false end
      for _, pending in ipairs(redis.call('XPENDING', KEYS[1], 'workers', '-', '+', 10000)) do
        if pending[3] >= 48 * 3600 * 1000 then return redis.call('XCLAIM', KEYS[1], 'workers', 'me', 0, pending[1])[1] end
      end
      local fresh = redis.call('XREADGROUP', 'GROUP', 'workers', 'me', 'COUNT', 1, 'STREAMS', KEYS[1], '>')
      return fresh and fresh[1][2][1]
    keys: [$key]
    ok: reply != nil
    value: reply[1][1]
    remember: {id: "reply[0]"}
  ack: {command: [XACK, $key, workers, $id], ok: reply == 1}
