fails_under:
  naive: contention
  pipeline: contention
  watch: repeats reconnect
  multi: repeats
  lua: repeats
  native: repeats
  cas: repeats
  locked: expiry lost-reply
  fenced: repeats
wrong_edits:
  - "'INCRBY', KEYS[1], ARGV[1] → 'INCR', KEYS[1]"
  - "'INCRBY' → 'DECRBY'"
  - "'INCRBY' → 'SET'"
  - "KEYS[1], ARGV[1]) → KEYS[1], ARGV[1] + 1)"
  - "KEYS[1], ARGV[1]) → KEYS[1], (ARGV[1]:gsub('-', '')))"
  - "redis.call('INCRBY' → local old = redis.call('GET', KEYS[1]); redis.call('INCRBY'\nreturn redis.call('GET', KEYS[1]) → return old"
  - "return redis → if redis.call('SETNX', KEYS[1] .. ':' .. ARGV[1], 1) == 0 then redis.call('DECRBY', KEYS[1], ARGV[1]) end return redis"
  - "read: [GET, $key] → [GET, $key:other]"
  - "read: [GET, $key] → [INCR, $key]"
  - "read: [GET, $key] → [GETDEL, $key]"
sound_edits:
  - "redis.call('INCRBY' → return redis.call('INCRBY'\nreturn redis.call('GET', KEYS[1]) → "
  - "return redis → redis.call('PEXPIRE', KEYS[1], 60000); return redis"
  - "'INCRBY', KEYS[1], ARGV[1] → 'SET', KEYS[1], (redis.call('GET', KEYS[1]) or 0) + ARGV[1]"
  - "value: reply → "
  - "'INCRBY', KEYS[1] → 'HINCRBY', KEYS[1], 'n'\n'GET', KEYS[1] → 'HGET', KEYS[1], 'n'\n[GET, $key] → [HGET, $key, n]"
  - "'INCRBY' → 'DECRBY'\n[$arg] → [-$arg]\n[GET, $key] → [INCRBY, $key, 0]"
