fails_under:
  naive: crash expiry repeats
  pipeline: crash expiry repeats
  check-del: expiry repeats
  watch: repeats reconnect
  lua: repeats
  native: repeats
  lua-wait: repeats
wrong_edits:
  - "'NX', → "
  - "'NX' → 'XX'"
  - ", 'PX', ARGV[2] → "
  - "'PX' → 'EX'"
  - "'PX', ARGV[2] → 'PX', ARGV[2] / 1000"
  - "'PX', ARGV[2] → 'PX', ARGV[2] * 2"
  - "'PX', ARGV[2] → 'PX', ARGV[2] * 0.99"
  - "'PX', ARGV[2] → 'PX', 30000"
  - "if redis.call('SET' → if not redis.call('SET'"
  - "return 0 → return 1"
  - "return 0 → redis.call('PEXPIRE', KEYS[1], ARGV[2]); return 0"
  - "[$owner, $lease_ms] → [me, $lease_ms]\n[$owner, $lease_ms] → [me, $lease_ms]\n[$owner] → [me]"
  - "renew: == ARGV[1] → ~= ARGV[1]"
  - "renew: == ARGV[1] → "
  - "renew: 'PEXPIRE' → 'EXPIRE'"
  - "renew: redis.call('PEXPIRE', KEYS[1], ARGV[2]) → 1"
  - "renew: 'PEXPIRE', KEYS[1], ARGV[2] → 'PERSIST', KEYS[1]"
  - "renew: ARGV[2]) → ARGV[2] / 2)"
  - "renew: ARGV[2]) → 30000)"
  - "renew: redis.call('PEXPIRE', KEYS[1], ARGV[2]) → redis.call('SET', KEYS[1], ARGV[1]) and 1"
  - "renew: redis.call('PEXPIRE', KEYS[1], ARGV[2]) → redis.call('SET', KEYS[1], 'x', 'PX', ARGV[2]) and 1"
  - "renew: return 0 → return 1"
  - "renew: return 0 → redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2]); return 0"
  - "renew: return 0 → redis.call('DEL', KEYS[1]); return 0"
  - "release: == ARGV[1] → ~= ARGV[1]"
  - "release: == ARGV[1] → "
  - "release: redis.call('DEL', KEYS[1]) → 1"
  - "release: 'DEL', KEYS[1] → 'PEXPIRE', KEYS[1], 1000"
  - "release: return 0 → redis.call('DEL', KEYS[1]); return 0"
sound_edits:
  - "'PX', ARGV[2] → 'PX', ARGV[2] + 1000"
  - "if redis.call('SET' → if redis.call('GET', KEYS[1]) == ARGV[1] or redis.call('SET'"
  - "renew: ARGV[2]) → ARGV[2] + redis.call('PTTL', KEYS[1]))"
  - "release: return 0 → return 1 - redis.call('EXISTS', KEYS[1])"
  - "release: return 0 → return 1"
  - "redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2]) then → redis.call('SETNX', KEYS[1], ARGV[1]) == 1 then redis.call('PEXPIRE', KEYS[1], ARGV[2])"
  - "'PX' → 'EX'\n'PEXPIRE' → 'EXPIRE'\n$lease_ms] → $lease_s]\n$lease_ms] → $lease_s]"
  - "'PX', ARGV[2] → 'EX', math.ceil(ARGV[2] / 1000)"
  - "'DEL' → 'UNLINK'"
  - "return 1 → redis.call('INCR', KEYS[1] .. ':fence'); return 1"
  - "# terms: {lease: 30s} → options: {renew: add}\nrenew: ARGV[2]) → ARGV[2] + redis.call('PTTL', KEYS[1]))"
  - "# terms: {lease: 30s} → options: {reacquire: ok}\nif redis.call('SET' → if redis.call('GET', KEYS[1]) == ARGV[1] or redis.call('SET'"
  - "[$key] → [$key:l]\n[$key] → [$key:l]\n[$key] → [$key:l]"
