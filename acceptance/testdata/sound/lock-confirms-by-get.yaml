# exit 0: an acquire that stalls past its lease finds the lock gone, and rightly says no
workload: lock
ops:
  acquire:
    steps:
      - command: SET $key $owner NX PX $lease_ms
        as: set
      - command: GET $key
        as: holder
        when: set == "OK"
    ok: set == "OK" && holder == owner
  release:
    lua: if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0
    keys: [$key]
    args: [$owner]
    ok: reply == 1
