- name: hit
  comment: Admit limit hits in each window.
  command: [EVAL, "local n = redis.call('INCR', KEYS[1]) if n == 1 then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end return n <= tonumber(ARGV[1]) and 1 or 0", "1"]
  fields: [key, limit, window_ms]
  gives: ok
