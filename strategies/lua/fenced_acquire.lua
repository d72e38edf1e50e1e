-- Takes the lock KEYS[1] for the owner ARGV[1] and ARGV[2] milliseconds.
-- Answers with a token from the counter KEYS[2], higher than any before, or 0 if the lock is held.
if redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2]) then
  return redis.call('INCR', KEYS[2])
end
return 0
