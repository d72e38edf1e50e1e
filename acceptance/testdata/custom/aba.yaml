# exit 1, under contention: the top of the stack is the same again, but the rest is not.
workload: custom
setup: {command: [RPUSH, $key, a, b]}
ops:
  push: {params: {v: [a, b]}, command: [LPUSH, $key, $v]}
  pop: {command: [LPOP, $key], ok: reply != nil, value: reply}
  pair:
    steps:
      - {command: [LRANGE, $key, 0, 1], as: top}
      - lua: |
          if redis.call('LINDEX', KEYS[1], 0) ~= ARGV[1] then return 0 end
          redis.call('LTRIM', KEYS[1], 2, -1); return 1
        keys: [$key]
        args: ["${top[0]}"]
        when: len(top) == 2
        retry: reply == 0
    ok: len(top) == 2
    value: top
observe:
  stack: {command: [LRANGE, $key, 0, -1]}
