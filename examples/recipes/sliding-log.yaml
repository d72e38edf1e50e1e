# A sliding window as a sorted set of request ids. It answers with a list:
# whether the hit was admitted, and how many more would be.
# Breaks under: clock-skew
name: sliding-log
workload: sliding-window
claims: [contention, crash, expiry, lost-reply]
ops:
  hit:
    lua: |
      local log, id = KEYS[1], ARGV[1]
      local limit, window, now = tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
      redis.call('ZREMRANGEBYSCORE', log, 0, now - window)
      local room = limit - redis.call('ZCARD', log)
      if redis.call('ZSCORE', log, id) then
        return {1, room} -- a repeat of a hit that was admitted
      elseif room <= 0 then
        return {0, 0}
      end
      redis.call('ZADD', log, now, id)
      redis.call('PEXPIRE', log, window)
      return {1, room - 1}
    keys: [$key]
    args: [$request_id, $limit, $window_ms, $now_ms]
    ok: reply[0] == 1
