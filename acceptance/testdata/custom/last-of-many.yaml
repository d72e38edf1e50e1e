# exit 1, under contention: the race shows only at the last of thirty units.
workload: custom
setup: {command: [SET, $key, 30]}
ops:
  buy:
    steps:
      - {command: [GET, $key], as: left}
      - {command: [DECR, $key], when: int(left) > 0}
    ok: int(left) > 0
observe:
  stock: {command: [GET, $key]}
