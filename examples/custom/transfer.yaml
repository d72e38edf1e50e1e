# A transfer between accounts, with WATCH. A repeat moves the money twice.
# Breaks under: lost-reply, resend, reconnect
workload: custom
setup: {command: [MSET, $key:ann, 10, $key:bob, 5]}
ops:
  transfer:
    params: {from: [ann, bob], to: [ann, bob], amount: [4, 10]}
    steps:
      - {command: [WATCH, $key:$from]}
      - {command: [GET, $key:$from], as: balance}
      - {command: [MULTI], when: &covered int(balance) >= amount}
      - {command: [DECRBY, $key:$from, $amount], when: *covered}
      - {command: [INCRBY, $key:$to, $amount], when: *covered}
      - {command: [EXEC], when: *covered}
    retry: reply == nil
    ok: int(balance) >= amount
observe:
  ann: {command: [GET, $key:ann], value: int(reply)}
  bob: {command: [GET, $key:bob], value: int(reply)}
invariants:
  - ann >= 0 && bob >= 0
  - ann + bob == 15
