# exit 0, says `It takes two reaps`: one reap marks a lapsed job, and the next puts it back
workload: queue
ops:
  push:
    command: RPUSH $key:ready $job
  claim:
    lua: |
      local job = redis.call('LPOP', KEYS[1])
      if not job then return false end
      redis.call('HSET', KEYS[2], job, 'fresh')
      redis.call('SET', KEYS[2] .. ':' .. job, ARGV[2], 'PX', ARGV[1])
      return job
    keys: [$key:ready, $key:taken]
    args: [$lease_ms, $request_id]
    ok: reply != nil
    remember: {token: request_id}
  ack:
    lua: |
      if redis.call('GET', KEYS[1] .. ':' .. ARGV[1]) ~= ARGV[2] then return 0 end
      redis.call('DEL', KEYS[1] .. ':' .. ARGV[1])
      return redis.call('HDEL', KEYS[1], ARGV[1])
    keys: [$key:taken]
    args: [$job, $token]
    ok: reply == 1
  reap:
    lua: |
      for _, job in ipairs(redis.call('HKEYS', KEYS[2])) do
        if redis.call('EXISTS', KEYS[2] .. ':' .. job) == 0 then
          if redis.call('HGET', KEYS[2], job) == 'suspect' then
            redis.call('HDEL', KEYS[2], job)
            redis.call('RPUSH', KEYS[1], job)
          else
            redis.call('HSET', KEYS[2], job, 'suspect')
          end
        end
      end
    keys: [$key:ready, $key:taken]
