-- Marks KEYS[1] as visited. Answers 1 to the first caller, and 0 to all others.
if redis.call('GET', KEYS[1]) then
  return 0
end
redis.call('SET', KEYS[1], 1)
return 1
