# exit 1, under expiry, harm two holders: a bare DEL that says nothing still frees another's lock
workload: lock
ops:
  acquire:
    command: SET $key $owner NX PX $lease_ms
    ok: reply == "OK"
  release:
    command: DEL $key
