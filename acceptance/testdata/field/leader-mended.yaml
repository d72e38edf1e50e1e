# exit 0: the leader checks and extends in one script
workload: lock
ops:
  acquire:
    command: SET $key $owner NX PX $lease_ms
    ok: reply == "OK"
  renew:
    lua: return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('PEXPIRE', KEYS[1], ARGV[2])
    keys: [$key]
    args: [$owner, $lease_ms]
    ok: reply == 1
  release:
    lua: return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1])
    keys: [$key]
    args: [$owner]
    ok: reply == 1
