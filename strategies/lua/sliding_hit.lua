-- Admits at most ARGV[1] hits in any ARGV[2] milliseconds. KEYS[1] is a sorted
-- set of admissions by time, ARGV[3] a name unique to this call, and ARGV[4]
-- the caller's time in milliseconds. Answers 1, or 0 if over the limit.
local limit, window, now = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[4])
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - window)
if redis.call('ZCARD', KEYS[1]) >= limit then
  return 0
end
redis.call('ZADD', KEYS[1], now, ARGV[3])
redis.call('PEXPIRE', KEYS[1], window)
return 1
