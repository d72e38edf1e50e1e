# exit 1, under contention, says `limit is 1200`: the race for the last place must still be found behind a long queue
workload: fixed-window
claims: [contention]
ops:
  hit:
    steps:
      - {command: [GET, $key], as: used}
      - lua: if redis.call('INCR', KEYS[1]) == 1 then redis.call('PEXPIRE', KEYS[1], ARGV[1]) end
        keys: [$key]
        args: [$window_ms]
        when: int(used) < 1200
    ok: int(used) < 1200
