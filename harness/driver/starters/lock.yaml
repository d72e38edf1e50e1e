- name: acquire
  comment: Try once to take the lock. Do not wait for it.
  command: [EVAL, "return redis.call('SET', KEYS[1], ARGV[1], 'NX', 'PX', ARGV[2]) and 1 or 0", "1"]
  fields: [key, owner, lease_ms]
  gives: ok
- name: renew
  comment: Start the lease again. Delete this if your library cannot.
  command: [EVAL, "return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('PEXPIRE', KEYS[1], ARGV[2]) or 0", "1"]
  fields: [key, owner, lease_ms]
  gives: ok
- name: release
  comment: Leave "ok" out if your library does not say whether the lock was still held.
  command: [EVAL, "return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1]) or 0", "1"]
  fields: [key, owner]
  gives: ok
