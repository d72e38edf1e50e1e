-- Frees whichever of ARGV[2] slots the owner ARGV[1] holds. Answers 1, or 0 if it holds none.
for slot = 1, tonumber(ARGV[2]) do
  if redis.call('GET', KEYS[1] .. ':' .. slot) == ARGV[1] then
    return redis.call('DEL', KEYS[1] .. ':' .. slot)
  end
end
return 0
