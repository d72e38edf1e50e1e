# exit 0, caveat unchecked: the rules of a limiter say nothing of the count that it gives
workload: fixed-window
ops:
  hit:
    lua: |
      --[= a comment that only the server's own parser accepts
      local n = redis.call('INCR', KEYS[1])
      if n == 1 then redis.call('EXPIREAT', KEYS[1], redis.call('TIME')[1] + ARGV[1]) end
      return n
    keys: [$key]
    args: [$window_s]
    ok: reply <= limit
    value: reply
