-- Moves ARGV[1] units from KEYS[1] (available) to KEYS[2] (reserved).
-- Answers with both new numbers, or 0 if the item is missing or has too few.
local available = tonumber(redis.call('GET', KEYS[1]))
if not available or available < tonumber(ARGV[1]) then
  return 0
end
return {redis.call('DECRBY', KEYS[1], ARGV[1]), redis.call('INCRBY', KEYS[2], ARGV[1])}
