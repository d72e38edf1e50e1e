# exit 2, says `fails-when-fresh.yaml:10: the invariant`: the setup provides three units.
workload: custom
setup: {command: [SET, $key, 3]}
ops:
  buy: {command: [DECR, $key]}
observe:
  stock: {command: [GET, $key]}
invariants:
  - stock != nil
  - int(stock) <= 2
