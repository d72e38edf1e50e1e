-- Restarts the lease of the owner ARGV[1] at ARGV[2] milliseconds.
-- Answers 1, or 0 if it holds no permit.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
if tonumber(redis.call('ZSCORE', KEYS[1], ARGV[1]) or 0) < now then
  return 0
end
redis.call('ZADD', KEYS[1], now + ARGV[2], ARGV[1])
-- The key must last as long as its longest lease.
if redis.call('PTTL', KEYS[1]) < tonumber(ARGV[2]) then
  redis.call('PEXPIRE', KEYS[1], ARGV[2])
end
return 1
