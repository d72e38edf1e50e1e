fails_under:
  naive: contention
  incr-expire: crash repeats
  multi: repeats
  lua: repeats
  native: repeats
wrong_edits:
  - "hits > → hits >="
  - "hits > → hits - 1 >"
  - "hits > → hits <"
  - "hits > tonumber(ARGV[1]) → hits == ARGV[1] + 1"
  - "hits > tonumber(ARGV[1]) → tostring(hits) > ARGV[1]"
  - "hits > tonumber(ARGV[1]) → false"
  - "'INCR', KEYS[1] → 'INCRBY', KEYS[1], 2"
  - "hits == 1 → hits == 0"
  - "hits == 1 → hits == 2"
  - "hits == 1 → hits <= 2"
  - "hits == 1 → hits ~= 1"
  - "hits == 1 → true"
  - "hits == 1 → hits <= tonumber(ARGV[1])"
  - "hits == 1 → hits == 1 or hits > tonumber(ARGV[1])"
  - "'PEXPIRE' → 'EXPIRE'"
  - "KEYS[1], ARGV[2]) → KEYS[1], ARGV[2] / 1000)"
  - "KEYS[1], ARGV[2]) → KEYS[1], ARGV[2] * 2)"
  - "KEYS[1], ARGV[2]) → KEYS[1], ARGV[2] * 0.99)"
  - "$limit, $window_ms → $limit, $window_s"
  - "return 0 → redis.call('SET', KEYS[1], ARGV[1]); return 0"
  - "return 0 → redis.call('DEL', KEYS[1]); return 0"
sound_edits:
  - "KEYS[1], ARGV[2]) → KEYS[1], ARGV[2] + 1000)"
  - "hits == 1 → redis.call('PTTL', KEYS[1]) < 0"
  - "hits == 1 → true\nKEYS[1], ARGV[2]) → KEYS[1], ARGV[2], 'NX')"
  - "'PEXPIRE' → 'EXPIRE'\n$limit, $window_ms → $limit, $window_s"
  - "return 0 → redis.call('DECR', KEYS[1]); return 0"
  - "return 0 → return hits\nreturn 1 → return hits\nok: reply == 1 → ok: reply <= limit"
