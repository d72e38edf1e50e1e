-- A bucket of ARGV[1] tokens that refills from empty in ARGV[2] milliseconds of
-- the server's clock. Takes ARGV[3] of them. KEYS[1] is a hash of the tokens and
-- when they were counted. Answers 1, or 0 if too few.
local limit, window, cost = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local stored = redis.call('HMGET', KEYS[1], 'level', 'at')
-- The level is the tokens multiplied by the window, so that no fraction is lost.
local level = limit * window
if stored[1] then
  level = math.min(stored[1] + math.max(now - stored[2], 0) * limit, level)
end
if level < cost * window then
  return 0
end
redis.call('HSET', KEYS[1], 'level', level - cost * window, 'at', now)
redis.call('PEXPIRE', KEYS[1], window)
return 1
