# Cache-aside, with $key:source standing for the database. A reader fills the
# cache only if the source has not changed since it was read. A repeated write can undo a later one.
# Breaks under: lost-reply, resend
workload: custom
setup: {command: [SET, $key:source, old]}
ops:
  read:
    steps:
      - {command: [GET, $key:cache], as: cached}
      - {command: [GET, $key:source], as: fresh, when: cached == nil}
      - when: cached == nil
        lua: |
          if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
          redis.call('SET', KEYS[2], ARGV[1], 'EX', 300)
          return 1
        keys: [$key:source, $key:cache]
        args: [$fresh]
        retry: reply == 0
    value: cached ?? fresh
  write:
    params: {text: [new, newer]}
    steps:
      - {command: [MULTI]}
      - {command: [SET, $key:source, $text]}
      - {command: [DEL, $key:cache]}
      - {command: [EXEC]}
observe:
  source: {command: [GET, $key:source]}
  cache: {command: [GET, $key:cache]}
invariants:
  - cache == nil || cache == source
