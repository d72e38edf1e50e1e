-- Takes the lock KEYS[1] for the owner ARGV[1] and ARGV[2] milliseconds.
-- Answers 1, or 0 if it is held.
if redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2]) then
  return 1
end
return 0
