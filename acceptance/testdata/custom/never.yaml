# exit 3, says `cancel never succeeded`: it looks in the wrong set.
workload: custom
ops:
  join: {params: {who: [ann, bob]}, command: [SADD, $key:in, $who], ok: reply == 1}
  cancel: {params: {who: [ann, bob]}, command: [SREM, $key:inn, $who], ok: reply == 1}
observe:
  members: {command: [SMEMBERS, $key:in]}
invariants: len(members) <= 2
