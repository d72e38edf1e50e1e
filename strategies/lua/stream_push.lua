-- Adds the job ARGV[1] to the stream KEYS[1], which it creates with its group. Answers 1.
if redis.call('EXISTS', KEYS[1]) == 0 then
  redis.call('XGROUP', 'CREATE', KEYS[1], 'workers', 0, 'MKSTREAM')
end
redis.call('XADD', KEYS[1], '*', 'job', ARGV[1])
return 1
