# A reentrant lock with Redisson's conventions: a hash from owner to depth.
# acquire answers nil for success, and otherwise the time left. release answers
# nil to a stranger, 0 while the lock is still held, and 1 once it is free.
# Breaks under: lost-reply, resend
name: hash-lock
workload: reentrant-lock
ops:
  acquire:
    lua: |
      local lock, lease, owner = KEYS[1], ARGV[1], ARGV[2]
      if redis.call('HLEN', lock) > 0 and not redis.call('HGET', lock, owner) then
        return redis.call('PTTL', lock)
      end
      redis.call('HINCRBY', lock, owner, 1)
      redis.call('PEXPIRE', lock, lease)
    keys: [$key]
    args: [$lease_ms, $owner]
    ok: reply == nil
  renew:
    lua: |
      local lock, lease, owner = KEYS[1], ARGV[1], ARGV[2]
      return redis.call('HGET', lock, owner) and redis.call('PEXPIRE', lock, lease)
    keys: [$key]
    args: [$lease_ms, $owner]
    ok: reply == 1
  release:
    lua: |
      local lock, lease, owner = KEYS[1], ARGV[1], ARGV[2]
      if not redis.call('HGET', lock, owner) then
        return nil
      end
      if redis.call('HINCRBY', lock, owner, -1) == 0 then
        return redis.call('DEL', lock)
      end
      redis.call('PEXPIRE', lock, lease)
      return 0
    keys: [$key]
    args: [$lease_ms, $owner]
    ok: reply != nil
