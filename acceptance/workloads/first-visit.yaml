fails_under:
  naive: contention
  watch: repeats reconnect
  lua: repeats
  native: repeats
wrong_edits:
  - "if redis → if not redis"
  - "KEYS[1]) then → KEYS[1]) == 1 then"
  - "KEYS[1]) then → KEYS[1]) == nil then"
  - "'GET' → 'EXISTS'"
  - "'GET' → 'GETDEL'"
  - "redis.call('SET', KEYS[1], 1) → "
  - "KEYS[1], 1) → KEYS[1], 1, 'XX')"
  - "redis.call('GET', KEYS[1]) → redis.call('INCR', KEYS[1]) > 2"
  - "[$key] → [$key:$request_id]"
  - "[$key] → [$key:$now_s]"
sound_edits:
  - "KEYS[1], 1) → KEYS[1], 1, 'PX', 1000)"
  - "redis.call('GET', KEYS[1]) → redis.call('EXISTS', KEYS[1]) == 1"
  - "redis.call('GET', KEYS[1]) → redis.call('INCR', KEYS[1]) > 1"
  - "KEYS[1], 1) → KEYS[1], 1, 'EX', 86400)"
