-- Gives back the permit of the owner ARGV[1]. Answers 1, or 0 if it holds none.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - 1)
return redis.call('ZREM', KEYS[1], ARGV[1])
