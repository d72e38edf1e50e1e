# exit 0, caveat leak: the expiry is set before the key exists, so a key that is hit only once stays for good
workload: sliding-window
ops:
  hit:
    lua: |
      local now, window = tonumber(ARGV[1]), tonumber(ARGV[2])
      redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - window)
      if redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[3]) then return 0 end
      redis.call('PEXPIRE', KEYS[1], window)
      return redis.call('ZADD', KEYS[1], now, ARGV[4])
    keys: [$key]
    args: [$now_ms, $window_ms, $limit, $request_id]
    ok: reply == 1
