local token, lease = ARGV[1], ARGV[2]
if redis.call('GET', KEYS[1]) ~= token then
  return 0
end
redis.call('PEXPIRE', KEYS[1], lease)
return 1
