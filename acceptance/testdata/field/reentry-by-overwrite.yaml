# exit 1, under expiry, harm two holders: re-entry is a GET and then an overwrite
workload: reentrant-lock
ops:
  acquire:
    steps:
      - {command: [SET, $key, "$owner:1", NX, PX, $lease_ms], as: won}
      - {command: [GET, $key], as: held, when: won == nil}
      - command: [SET, $key, "$owner:${int(held[len(owner) + 1:]) + 1}", PX, $lease_ms]
        when: held != nil && held startsWith owner
    ok: won != nil || held != nil && held startsWith owner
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
