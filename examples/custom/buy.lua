if redis.call('SISMEMBER', KEYS[2], ARGV[1]) == 1 then
  return -1 -- already bought
end
if tonumber(redis.call('GET', KEYS[1])) <= 0 then
  return 0 -- sold out
end
redis.call('DECR', KEYS[1])
redis.call('SADD', KEYS[2], ARGV[1])
return 1
