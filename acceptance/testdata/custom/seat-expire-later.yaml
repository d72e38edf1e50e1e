# exit 1, under crash: the hold is left with no expiry, which shows only later.
workload: custom
ops:
  hold:
    params: {seat: [a1, a2], user: [u1, u2]}
    steps:
      - {command: [SETNX, $key:$seat, $user], as: got}
      - {command: [EXPIRE, $key:$seat, 600], when: got == 1}
    ok: got == 1
  free:
    params: {seat: [a1, a2], user: [u1, u2]}
    lua: if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0
    keys: [$key:$seat]
    args: [$user]
    ok: reply == 1
observe:
  seats: {command: [MGET, $key:a1, $key:a2]}
