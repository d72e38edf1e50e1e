# exit 3, says `deadlocked`: a crash leaves the lock for good.
workload: custom
ops:
  add:
    steps:
      - {command: [SETNX, $key:lock, 1], retry: reply == 0}
      - {command: [GET, $key], as: n}
      - {command: [SET, $key, "${int(n) + 1}"]}
      - {command: [DEL, $key:lock]}
observe:
  n: {command: [GET, $key]}
