-- Adds the job ARGV[1]. KEYS[1] is a sorted set of jobs by the time from which
-- each may be claimed. Answers 1.
redis.call('ZADD', KEYS[1], 0, ARGV[1])
return 1
