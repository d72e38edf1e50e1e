-- Restarts the lease of the lock KEYS[1] at ARGV[2] milliseconds.
-- Answers 1, or 0 if the owner ARGV[1] does not hold it.
if redis.call('GET', KEYS[1]) == ARGV[1] then
  return redis.call('PEXPIRE', KEYS[1], ARGV[2])
end
return 0
