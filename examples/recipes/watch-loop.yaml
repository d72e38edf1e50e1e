# Optimistic locking, with no Lua. WATCH goes out with GET, and MULTI…EXEC in a
# second flush. A refused order skips the transaction, and UNWATCH is sent for it.
# Breaks under: lost-reply, resend, reconnect
name: watch-loop
workload: stock
ops:
  init:
    command: [MSETNX, $key, $arg, $key:reserved, 0]
    ok: reply == 1
  reserve:
    steps:
      - {command: [WATCH, $key]}
      - {command: [GET, $key], as: left}
      - {command: [MULTI], when: &fits int(left) >= arg}
      - {command: [SET, $key, "${int(left) - arg}"], when: *fits}
      - {command: [INCRBY, $key:reserved, $arg], when: *fits, as: taken}
      - {command: [EXEC], when: *fits}
    retry: int(left) >= arg && reply == nil
    ok: *fits
    value: int(left) - arg
    reserved: taken
  read:
    command: [MGET, $key, $key:reserved]
    value: reply[0]
    reserved: reply[1]
