# exit 0: re-entry checks and writes in one script
workload: reentrant-lock
ops:
  acquire:
    lua: |
      local held = redis.call('GET', KEYS[1])
      if held and held:sub(1, #ARGV[1]) ~= ARGV[1] then return 0 end
      local depth = held and tonumber(held:sub(#ARGV[1] + 2)) or 0
      redis.call('SET', KEYS[1], ARGV[1] .. ':' .. depth + 1, 'PX', ARGV[2])
      return 1
    keys: [$key]
    args: [$owner, $lease_ms]
    ok: reply == 1
  release:
    lua: |
      local held = redis.call('GET', KEYS[1])
      if not held or held:sub(1, #ARGV[1]) ~= ARGV[1] then return 0 end
      local depth = tonumber(held:sub(#ARGV[1] + 2))
      if depth == 1 then return redis.call('DEL', KEYS[1]) end
      redis.call('SET', KEYS[1], ARGV[1] .. ':' .. depth - 1, 'KEEPTTL')
      return 1
    keys: [$key]
    args: [$owner]
    ok: reply == 1
