# exit 3, says `not repeatable`: SPOP picks at random.
workload: custom
setup: {command: [SADD, $key:codes, a, b, c]}
ops:
  draw: {command: [SPOP, $key:codes], ok: reply != nil, value: reply}
observe:
  left: {command: [SCARD, $key:codes]}
invariants: left >= 0
