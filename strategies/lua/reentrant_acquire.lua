-- Takes the lock KEYS[1], a hash from owner to depth, for the owner ARGV[1]
-- and ARGV[2] milliseconds. Answers 1, or 0 if another owner holds it.
if redis.call('EXISTS', KEYS[1]) == 1 and redis.call('HEXISTS', KEYS[1], ARGV[1]) == 0 then
  return 0
end
redis.call('HINCRBY', KEYS[1], ARGV[1], 1)
redis.call('PEXPIRE', KEYS[1], ARGV[2])
return 1
