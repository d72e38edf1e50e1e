fails_under:
  naive: contention
  pipeline: contention
  watch: repeats reconnect
  lua: repeats
  locked: expiry repeats
  native: repeats
wrong_edits:
  - "KEYS[2], 0) → KEYS[2], 1)"
  - "ARGV[1], KEYS[2], 0) → ARGV[1] + 1, KEYS[2], 0)"
  - "return redis.call('MSETNX', KEYS[1], ARGV[1], KEYS[2], 0) → redis.call('SET', KEYS[2], 0); return redis.call('SETNX', KEYS[1], ARGV[1])"
  - "return redis.call('MSETNX' → if redis.call('GET', KEYS[1]) == '0' then redis.call('DEL', KEYS[1], KEYS[2]) end return redis.call('MSETNX'"
  - "available < → available <="
  - "available < → available >"
  - "available < → available + 1 <"
  - "available < tonumber(ARGV[1]) → available <= 0"
  - "available < tonumber(ARGV[1]) → available < 0"
  - "available < tonumber(ARGV[1]) → available == 0"
  - "available < tonumber(ARGV[1]) → tostring(available) < ARGV[1]"
  - "available < tonumber(ARGV[1]) → available - redis.call('GET', KEYS[2]) < tonumber(ARGV[1])"
  - " or available < tonumber(ARGV[1]) → "
  - "not available or → available and"
  - "'GET', KEYS[1] → 'GET', KEYS[2]"
  - "'DECRBY', KEYS[1], ARGV[1] → 'DECR', KEYS[1]"
  - "'DECRBY' → 'INCRBY'"
  - "'INCRBY', KEYS[2], ARGV[1] → 'INCR', KEYS[2]"
  - "redis.call('INCRBY', KEYS[2], ARGV[1]) → redis.call('SET', KEYS[2], ARGV[1]) and ARGV[1]"
  - "redis.call('DECRBY', KEYS[1], ARGV[1]) → redis.call('DECRBY', KEYS[1], ARGV[1]) + ARGV[1]"
  - "reserve: return 0 → redis.call('INCRBY', KEYS[2], ARGV[1]); return 0"
  - "reserve: return 0 → redis.call('SET', KEYS[1], 0, 'XX'); return 0"
  - "read: $key, $key:reserved → $key:reserved, $key"
  - "# options: → options: {quantity: 1}\navailable < tonumber(ARGV[1]) → available <= 1"
  - "# options: → options: {quantity: 1}\navailable < tonumber(ARGV[1]) → available < 0"
sound_edits:
  - "'MSETNX', KEYS[1], ARGV[1], KEYS[2], 0) → 'MSET', KEYS[1], ARGV[1], KEYS[2], 0) and 1"
  - "reserve: return 0 → redis.call('SETNX', KEYS[1], 0); return 0"
  - "available < tonumber(ARGV[1]) → available - ARGV[1] <= -1"
  - "value: reply[0] → \nreserved: reply[1] → "
  - ", KEYS[2], 0) → )"
  - "# options: → options: {quantity: 1}\navailable < tonumber(ARGV[1]) → available == 0"
