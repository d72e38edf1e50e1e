# exit 1, under expiry: a leader checks by GET, and then extends the key
workload: lock
ops:
  acquire:
    command: SET $key $owner NX PX $lease_ms
    ok: reply == "OK"
  renew:
    steps:
      - {command: [GET, $key], as: leader}
      - {command: [PEXPIRE, $key, $lease_ms], when: leader == owner}
    ok: leader == owner
  release:
    lua: return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1])
    keys: [$key]
    args: [$owner]
    ok: reply == 1
