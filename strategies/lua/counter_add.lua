-- Adds ARGV[1] to the counter KEYS[1] and answers with the new value.
redis.call('INCRBY', KEYS[1], ARGV[1])
-- A Lua number rounds above 2^53. The stored string does not.
return redis.call('GET', KEYS[1])
