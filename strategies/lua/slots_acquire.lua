-- Gives the owner ARGV[1] the first free one of ARGV[3] slots for ARGV[2] milliseconds.
-- Each slot is a lock, named after KEYS[1]. Answers 1, or 0 if all are held.
for slot = 1, tonumber(ARGV[3]) do
  if redis.call('SET', KEYS[1] .. ':' .. slot, ARGV[1], 'NX', 'PX', ARGV[2]) then
    return 1
  end
end
return 0
