# exit 0, caveat range, says `under a month`: the key's expiry of a week is too short only for a longer window
workload: sliding-window
ops:
  hit:
    lua: |
      local time = redis.call('TIME')
      local now = time[1] * 1000 + math.floor(time[2] / 1000)
      redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, now - ARGV[1])
      if redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[2]) then return 0 end
      redis.call('ZADD', KEYS[1], now, ARGV[3])
      redis.call('EXPIRE', KEYS[1], 7 * 86400)
      return 1
    keys: [$key]
    args: [$window_ms, $limit, $request_id]
    ok: reply == 1
