-- A bucket of ARGV[1] tokens that refills from empty in ARGV[2] milliseconds.
-- Takes ARGV[3] of them at the caller's time ARGV[4], in milliseconds. KEYS[1] is
-- a hash of the tokens and when they were counted. Answers 1, or 0 if too few.
local limit, window, cost = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local stored = redis.call('HMGET', KEYS[1], 'level', 'at')
local at = tonumber(stored[2]) or 0
-- A caller whose reading of the clock is older must not turn the time back.
local now = math.max(tonumber(ARGV[4]), at)
-- The level is the tokens multiplied by the window, so that no fraction is lost.
local level = math.min((tonumber(stored[1]) or limit * window) + (now - at) * limit, limit * window)
if level < cost * window then
  return 0
end
redis.call('HSET', KEYS[1], 'level', level - cost * window, 'at', now)
-- The extra second is for a caller that is slow to arrive.
redis.call('PEXPIRE', KEYS[1], window + 1000)
return 1
