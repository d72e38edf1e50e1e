-- Reads KEYS[1] for the holder of token ARGV[1]. KEYS[2] is the highest token seen.
-- Answers with the value as a string, or nil if the token is stale.
if tonumber(ARGV[1]) < tonumber(redis.call('GET', KEYS[2]) or 0) then
  return nil
end
-- Raising the fence now keeps earlier holders from writing between this read and its write.
redis.call('SET', KEYS[2], ARGV[1])
return redis.call('GET', KEYS[1]) or '0'
