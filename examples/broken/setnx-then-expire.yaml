# A client that dies between SETNX and PEXPIRE leaves a lock that never expires.
# Mended in ../recipes/token-lock.yaml.
# Breaks under: crash, lost-reply, resend
name: setnx-then-expire
workload: lock
ops:
  acquire:
    steps:
      - {command: [SETNX, $key, $owner], as: won}
      - {command: [PEXPIRE, $key, $lease_ms], when: won == 1}
    ok: won == 1
  release:
    lua: return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1])
    keys: [$key]
    args: [$owner]
    ok: reply == 1
