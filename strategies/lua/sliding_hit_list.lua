-- Admits at most ARGV[1] hits in any ARGV[2] milliseconds. KEYS[1] lists the
-- latest admission times, newest first, and ARGV[3] is the caller's time in
-- milliseconds. Answers 1, or 0 if over the limit.
local limit, window = tonumber(ARGV[1]), tonumber(ARGV[2])
-- Callers arrive out of order, and the list must stay sorted.
local now = math.max(tonumber(ARGV[3]), tonumber(redis.call('LINDEX', KEYS[1], 0)) or 0)
local oldest = tonumber(redis.call('LINDEX', KEYS[1], limit - 1))
if oldest and now - oldest < window then
  return 0
end
redis.call('LPUSH', KEYS[1], now)
redis.call('LTRIM', KEYS[1], 0, limit - 1)
redis.call('PEXPIRE', KEYS[1], window)
return 1
