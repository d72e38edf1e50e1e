fails_under:
  naive: contention
  pipeline: contention
  watch: repeats reconnect clock-skew
  lua: repeats clock-skew
  lua-time: repeats
  lua-list: repeats clock-skew
wrong_edits:
  - ">= limit → > limit"
  - ">= limit → >= limit - 1"
  - ">= limit → < limit"
  - "redis.call('ZCARD', KEYS[1]) >= limit → false"
  - "redis.call('ZCARD', KEYS[1]) >= limit → tostring(redis.call('ZCARD', KEYS[1])) >= ARGV[1]"
  - "redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - window) → "
  - "now - window → now"
  - "now - window → now + window"
  - "now - window → now - window * 1000"
  - "now - window → now - window / 1000"
  - "now - window → now - window * 2"
  - "now - window → now - window / 2"
  - "now - window → now - now % window"
  - "'-inf', now - window → now - window, '+inf'"
  - "redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - window) → local first = redis.call('ZRANGE', KEYS[1], 0, 0, 'WITHSCORES')[2]; if first and first + window <= now then redis.call('DEL', KEYS[1]) end"
  - "now, ARGV[3]) → now, now)"
  - "now, ARGV[3]) → now, 'hit')"
  - "now, ARGV[3]) → now, redis.call('ZCARD', KEYS[1]))"
  - "now, ARGV[3]) → now + window, ARGV[3])"
  - "$now_ms] → $now_us]"
  - "$now_ms] → $now_s]"
  - "KEYS[1], window) → KEYS[1], window / 1000)"
  - "KEYS[1], window) → KEYS[1], window / 2)"
  - "KEYS[1], window) → KEYS[1], window, 'NX')"
  - "return 0 → redis.call('ZADD', KEYS[1], now, ARGV[3]); redis.call('PEXPIRE', KEYS[1], window); return 0"
sound_edits:
  - "redis.call('PEXPIRE', KEYS[1], window) → "
  - ">= limit → == limit"
  - "now - window → '(' .. (now - window)"
  - "KEYS[1], window) → KEYS[1], window * 2)"
  - "$window_ms, $request_id, $now_ms → $window_s, $request_id, $now_s\n'PEXPIRE' → 'EXPIRE'"
  - "$now_ms] → $now_us]\nnow - window → now - window * 1000"
  - "now, ARGV[3]) → now, now .. '-' .. redis.call('ZCOUNT', KEYS[1], now, now))"
  - "now, ARGV[3]) → now, redis.call('INCR', KEYS[1] .. ':serial'))"
  - "now, ARGV[3]) → now, now .. math.random())"
