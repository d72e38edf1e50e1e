fails_under:
  naive: contention
  watch: repeats reconnect
  lua: repeats
  lua-ttl: repeats
wrong_edits:
  - "== 1 and → == 0 and"
  - "== 1 and → == 1 or"
  - "ARGV[1]) == 0 then → ARGV[1]) == 1 then"
  - "and redis.call('HEXISTS', KEYS[1], ARGV[1]) == 0 → "
  - "ARGV[1], 1) → ARGV[1], 2)"
  - "'HINCRBY' → 'HSET'"
  - "redis.call('PEXPIRE', KEYS[1], ARGV[2]) → "
  - "'PEXPIRE' → 'EXPIRE'"
  - "KEYS[1], ARGV[2]) → KEYS[1], ARGV[2] / 2)"
  - "KEYS[1], ARGV[2]) → KEYS[1], ARGV[2] * redis.call('HGET', KEYS[1], ARGV[1]))"
  - "return 0 → redis.call('PEXPIRE', KEYS[1], ARGV[2]); return 0"
  - "renew: 'HEXISTS', KEYS[1], ARGV[1] → 'EXISTS', KEYS[1]"
  - "renew: ARGV[1]) == 1 → ARGV[1])"
  - "renew: redis.call('PEXPIRE', KEYS[1], ARGV[2]) → 1"
  - "renew: return redis → redis.call('HSET', KEYS[1], ARGV[1], 1); return redis"
  - "renew: return redis → redis.call('HINCRBY', KEYS[1], ARGV[1], 1); return redis"
  - "release: 'HGET', KEYS[1], ARGV[1]) → 'HVALS', KEYS[1])[1]"
  - "release: depth == '1' → depth == 1"
  - "release: depth == '1' → depth ~= '1'"
  - "release: depth == '1' → depth <= '2'"
  - "release: depth == '1' → true"
  - "release: -1 → 1"
  - "release: 'HINCRBY', KEYS[1], ARGV[1], -1 → 'HSET', KEYS[1], ARGV[1], 1"
  - "release: -1) → -1); redis.call('PERSIST', KEYS[1])"
  - "release: -1) → -1); redis.call('PEXPIRE', KEYS[1], 30000)"
  - "release: -1) → -1); redis.call('EXPIRE', KEYS[1], 3600000)"
sound_edits:
  - "KEYS[1], ARGV[2]) → KEYS[1], ARGV[2], 'NX')"
  - "release: return 0 → return 1"
  - "release: 'DEL', KEYS[1] → 'HDEL', KEYS[1], ARGV[1]"
  - "release: -1) → -1); redis.call('PEXPIRE', KEYS[1], ARGV[2])\nrelease: [$owner] → [$owner, $lease_ms]"
  - "# options: → options: {renew: add}\nrenew: ARGV[2]) → ARGV[2] + redis.call('PTTL', KEYS[1]))"
