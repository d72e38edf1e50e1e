-- Restarts the lease of the owner ARGV[1] at ARGV[2] milliseconds, in whichever
-- of ARGV[3] slots it holds. Answers 1, or 0 if it holds none.
for slot = 1, tonumber(ARGV[3]) do
  if redis.call('GET', KEYS[1] .. ':' .. slot) == ARGV[1] then
    return redis.call('PEXPIRE', KEYS[1] .. ':' .. slot, ARGV[2])
  end
end
return 0
