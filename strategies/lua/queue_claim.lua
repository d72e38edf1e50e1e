-- Claims a job that is new or whose lease has ended, and hides it for ARGV[1]
-- milliseconds. Answers the job, or 0 if there is none.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local job = redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', now, 'LIMIT', 0, 1)[1]
if not job then
  return 0
end
redis.call('ZADD', KEYS[1], now + ARGV[1], job)
return job
