# The lease can end between GET and DEL, and DEL then frees the next holder's lock.
# Mended in ../recipes/token-lock.yaml.
# Breaks under: expiry, lost-reply, resend
name: get-then-del
workload: lock
ops:
  acquire:
    command: [SET, $key, $owner, NX, PX, $lease_ms]
    ok: reply == "OK"
  release:
    steps:
      - {command: [GET, $key], as: holder}
      - {command: [DEL, $key], when: holder == owner}
    ok: holder == owner && reply == 1
