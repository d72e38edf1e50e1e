-- Moves a job from the list KEYS[1] to the list KEYS[2], and notes in the sorted set
-- KEYS[3] that its lease ends in ARGV[1] milliseconds. Answers the job, or 0 if there is none.
local job = redis.call('LMOVE', KEYS[1], KEYS[2], 'RIGHT', 'LEFT')
if not job then
  return 0
end
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
redis.call('ZADD', KEYS[3], now + ARGV[1], job)
return job
