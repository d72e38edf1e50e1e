-- Admits at most ARGV[1] hits in any ARGV[2] milliseconds of the server's clock.
-- KEYS[1] is a sorted set of admissions by time, and ARGV[3] a name unique to
-- this call. Answers 1, or 0 if over the limit.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - ARGV[2])
if redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[1]) then
  return 0
end
redis.call('ZADD', KEYS[1], now, ARGV[3])
redis.call('PEXPIRE', KEYS[1], ARGV[2])
return 1
