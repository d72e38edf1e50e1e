# exit 1, under crash, harm broken invariant: invariants are checked although SPOP is random.
workload: custom
setup: {command: [SADD, $key:codes, a, b, c]}
ops:
  draw:
    steps:
      - {command: [SPOP, $key:codes], as: code}
      - {command: [SADD, $key:given, $code], when: code != nil}
    ok: code != nil
    value: code
observe:
  left: {command: [SCARD, $key:codes]}
  given: {command: [SCARD, $key:given]}
invariants: left + given == 3
