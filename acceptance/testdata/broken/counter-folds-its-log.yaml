# exit 1, under contention: only every fortieth add folds the log, and that loses an add which comes in between
workload: counter
ops:
  add:
    steps:
      - command: RPUSH $key $arg
        as: length
      - command: LRANGE $key 0 -1
        as: entries
        when: length >= 40
      - lua: redis.call('DEL', KEYS[1]) return redis.call('RPUSH', KEYS[1], ARGV[1])
        keys: [$key]
        args: ["${sum(map(entries, int(#)))}"]
        when: length >= 40
  read:
    command: LRANGE $key 0 -1
    value: sum(map(reply, int(#)))
