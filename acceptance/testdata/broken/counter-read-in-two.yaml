# exit 1, under contention: a read of two shards can see a decrement and miss the increment before it
workload: counter
ops:
  add:
    command: [INCRBY, "${key}:${arg > 0 ? 'up' : 'down'}", $arg]
  read:
    steps:
      - {command: [GET, "$key:up"], as: up}
      - {command: [GET, "$key:down"], as: down}
    value: int(up) + int(down)
