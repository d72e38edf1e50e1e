- name: add
  comment: Add arg, and give the new total.
  command: [INCRBY]
  fields: [key, arg]
  gives: value
- name: read
  comment: Give the total.
  command: [EVAL, "return redis.call('GET', KEYS[1]) or 0", "1"]
  fields: [key]
  gives: value
