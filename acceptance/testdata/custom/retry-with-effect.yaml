# exit 1, under contention: the aborted attempt has already charged.
workload: custom
setup: {command: [SET, $key:n, 0]}
ops:
  add:
    steps:
      - {command: [WATCH, $key:n]}
      - {command: [GET, $key:n], as: n}
      - {command: [INCR, $key:charged]}
      - {command: [MULTI]}
      - {command: [SET, $key:n, "${int(n) + 1}"]}
      - {command: [EXEC]}
    retry: reply == nil
observe:
  n: {command: [GET, $key:n]}
  charged: {command: [GET, $key:charged]}
