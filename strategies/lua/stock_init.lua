-- Puts ARGV[1] units on sale. KEYS[1] counts units available, KEYS[2] units reserved.
-- Answers 1, or 0 if the item exists.
return redis.call('MSETNX', KEYS[1], ARGV[1], KEYS[2], 0)
