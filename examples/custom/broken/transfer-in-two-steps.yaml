# The debit is safe, but a crash before the credit loses the money.
# Mended in ../transfer.yaml.
# Breaks under: crash, lost-reply, resend
workload: custom
setup: {command: [MSET, $key:ann, 10, $key:bob, 5]}
ops:
  transfer:
    params: {from: [ann], to: [bob], amount: [4, 10]}
    steps:
      - lua: |
          if tonumber(redis.call('GET', KEYS[1])) < tonumber(ARGV[1]) then return 0 end
          redis.call('DECRBY', KEYS[1], ARGV[1])
          return 1
        keys: [$key:$from]
        args: [$amount]
        as: debited
      - {command: [INCRBY, $key:$to, $amount], when: debited == 1}
    ok: debited == 1
observe:
  ann: {command: [GET, $key:ann], value: int(reply)}
  bob: {command: [GET, $key:bob], value: int(reply)}
invariants:
  - ann >= 0 && bob >= 0
  - ann + bob == 15
