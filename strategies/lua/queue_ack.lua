-- Removes the job ARGV[1] for good. Answers 1, or 0 if that was already done.
return redis.call('ZREM', KEYS[1], ARGV[1])
