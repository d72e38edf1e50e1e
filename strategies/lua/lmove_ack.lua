-- Removes the job ARGV[1] from the list of claimed jobs KEYS[2], and its lease
-- from KEYS[3]. Answers 1, or 0 if it is not claimed.
redis.call('ZREM', KEYS[3], ARGV[1])
return redis.call('LREM', KEYS[2], 1, ARGV[1])
