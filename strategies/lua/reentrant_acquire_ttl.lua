-- Takes the lock KEYS[1], a hash from owner to depth, for the owner ARGV[1]
-- and ARGV[2] milliseconds. Answers nil, or the milliseconds left to another owner.
local left = redis.call('PTTL', KEYS[1]) -- -2 for a missing key
if left ~= -2 and redis.call('HEXISTS', KEYS[1], ARGV[1]) == 0 then
  return left
end
redis.call('HINCRBY', KEYS[1], ARGV[1], 1)
redis.call('PEXPIRE', KEYS[1], ARGV[2])
return nil
