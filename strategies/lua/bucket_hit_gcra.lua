-- GCRA: a bucket of ARGV[1] tokens that refills from empty in ARGV[2] milliseconds,
-- kept as the time at which it will be full. Takes ARGV[3] tokens. KEYS[1] holds that
-- time in whole milliseconds, and then the rest in units of 1/limit, so that nothing
-- is rounded. Answers 1, or 0 if there are too few.
local limit, window, cost = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local full, rest = string.match(redis.call('GET', KEYS[1]) or '0 0', '(%d+) (%d+)')
local owed = math.max((full - now) * limit + rest, 0) + cost * window
if owed > limit * window then
  return 0
end
local wait = math.floor(owed / limit)
redis.call('SET', KEYS[1], string.format('%d %d', now + wait, owed % limit), 'PX', wait + 1)
return 1
