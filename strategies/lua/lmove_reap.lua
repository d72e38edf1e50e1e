-- Moves each job whose lease in KEYS[3] has ended from KEYS[2] back to KEYS[1]. Answers 1.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
for _, job in ipairs(redis.call('ZRANGEBYSCORE', KEYS[3], '-inf', now)) do
  redis.call('ZREM', KEYS[3], job)
  redis.call('LREM', KEYS[2], 1, job)
  redis.call('RPUSH', KEYS[1], job)
end
return 1
