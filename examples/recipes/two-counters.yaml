# An approximate sliding window: this period's count, and the last period's weighted by
# how much of it the window still covers. The report says how far it can overshoot.
# Breaks under: lost-reply, resend, clock-skew
name: two-counters
workload: sliding-window
ops:
  hit:
    lua: |
      local limit, window, now = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
      local this, last = redis.call('GET', KEYS[1]) or 0, redis.call('GET', KEYS[2]) or 0
      if math.floor(last * (1 - now % window / window)) + this >= limit then
        return 0
      end
      redis.call('INCR', KEYS[1])
      redis.call('PEXPIRE', KEYS[1], 2 * window + 1000)
      return 1
    keys: ["${key}:${int(now_ms / window_ms)}", "${key}:${int(now_ms / window_ms) - 1}"]
    args: [$limit, $window_ms, $now_ms]
    ok: reply == 1
