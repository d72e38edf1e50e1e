-- Frees the lock KEYS[1].
-- Answers 1, or 0 if the owner ARGV[1] does not hold it.
if redis.call('GET', KEYS[1]) == ARGV[1] then
  return redis.call('DEL', KEYS[1])
end
return 0
