# exit 1, under expiry: the same check and extension, written as the leader's next acquire
workload: lock
ops:
  acquire:
    steps:
      - {command: [GET, $key], as: leader}
      - {command: [PEXPIRE, $key, $lease_ms], when: leader == owner}
      - {command: [SET, $key, $owner, NX, PX, $lease_ms], when: leader == nil, as: won}
    ok: leader == owner || won != nil
  release:
    lua: return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1])
    keys: [$key]
    args: [$owner]
    ok: reply == 1
