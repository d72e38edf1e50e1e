# exit 1, under crash: a flag that is not observed outlives the crash, and turns the buyer away.
workload: custom
ops:
  pay:
    params: {order: [o1, o2]}
    steps:
      - {command: [SETNX, $key:seen:$order, 1], as: fresh}
      - {command: [INCR, $key:paid], when: fresh == 1}
    ok: fresh == 1
observe:
  paid: {command: [GET, $key:paid]}
