-- Undoes one acquire of the lock KEYS[1], and frees it after the last.
-- Answers 1, or 0 if the owner ARGV[1] does not hold it.
local depth = redis.call('HGET', KEYS[1], ARGV[1])
if not depth then
  return 0
end
if depth == '1' then
  redis.call('DEL', KEYS[1])
else
  redis.call('HINCRBY', KEYS[1], ARGV[1], -1)
end
return 1
