# exit 0, says `does not say whether`: a renewal that retries on an abort still gives no answer
workload: lock
ops:
  acquire: {command: [SET, $key, $owner, NX, PX, $lease_ms], ok: reply == "OK"}
  renew:
    steps:
      - command: [WATCH, $key]
      - {command: [GET, $key], as: holder}
      - {command: [MULTI], when: holder == owner}
      - {command: [PEXPIRE, $key, $lease_ms], when: holder == owner}
      - {command: [EXEC], when: holder == owner}
    retry: holder == owner && reply == nil
  release:
    lua: return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1]) or 0
    keys: [$key]
    args: [$owner]
    ok: reply == 1
