-- Admits ARGV[1] hits in a window of ARGV[2] milliseconds, which the first hit
-- opens. KEYS[1] counts the hits. Answers 1, or 0 if over the limit.
local hits = redis.call('INCR', KEYS[1])
if hits == 1 then
  redis.call('PEXPIRE', KEYS[1], ARGV[2])
end
if hits > tonumber(ARGV[1]) then
  return 0
end
return 1
