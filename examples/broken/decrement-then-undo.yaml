# While a large order has taken the count below zero, an order that fits is
# turned away. The totals balance, so only the history shows it.
# Mended in ../recipes/two-key-stock.yaml.
# Breaks under: contention
name: decrement-then-undo
workload: stock
ops:
  init:
    command: [SET, $key, $arg, NX]
    ok: reply == "OK"
  reserve:
    steps:
      - {command: [EXISTS, $key], as: found}
      - {command: [INCRBY, $key, -$arg], when: found == 1, as: left}
      - {command: [INCRBY, $key, $arg], when: found == 1 && left < 0}
    ok: found == 1 && left >= 0
