# exit 1, caveat leak, under expiry, harm two holders: two waiters both take over a lapsed timestamp
workload: lock
ops:
  acquire:
    steps:
      - {command: [SETNX, $key, "${now_ms + lease_ms}"], as: won}
      - {command: [GET, $key], as: old, when: won == 0}
      - {command: [SET, $key, "${now_ms + lease_ms}"], when: old != nil && int(old) < now_ms, as: took}
    ok: won == 1 || took != nil
    retry: won == 0 && old == nil
    remember: {deadline: now_ms + lease_ms}
  release:
    lua: return redis.call('GET', KEYS[1]) == ARGV[1] and tonumber(ARGV[1]) >= tonumber(ARGV[2]) and redis.call('DEL', KEYS[1])
    keys: [$key]
    args: [$deadline, $now_ms]
    ok: reply == 1
