# exit 1, harm broken invariant: each watches only the key that it writes.
workload: custom
setup: {command: [MSET, $key:ann, 1, $key:bob, 1, $key:cy, 1]}
ops:
  leave:
    params: {who: [ann, bob, cy]}
    steps:
      - {command: [WATCH, $key:$who]}
      - {command: [MGET, $key:ann, $key:bob, $key:cy], as: rota}
      - {command: [MULTI], when: &c "count(rota, # == '1') > 1"}
      - {command: [SET, $key:$who, 0], when: *c}
      - {command: [EXEC], when: *c}
    retry: reply == nil
    ok: *c
observe:
  duty: {command: [MGET, $key:ann, $key:bob, $key:cy]}
invariants: ['"1" in duty']
