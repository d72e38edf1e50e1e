-- Sets KEYS[1] to ARGV[2] for the holder of token ARGV[1]. KEYS[2] is the highest token seen.
-- Answers 1, or 0 if a later holder has read since.
if redis.call('GET', KEYS[2]) ~= ARGV[1] then
  return 0
end
redis.call('SET', KEYS[1], ARGV[2])
return 1
