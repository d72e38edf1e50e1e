# The usual lock: SET NX PX with a random token, and scripts that check the token.
# Breaks under: lost-reply, resend
name: token-lock
workload: lock
ops:
  acquire:
    command: [SET, $key, $owner, NX, PX, $lease_ms]
    ok: reply == "OK"
  renew:
    script: token-lock-renew.lua
    keys: [$key]
    args: [$owner, $lease_ms]
    ok: reply == 1
  release:
    script: token-lock-release.lua
    keys: [$key]
    args: [$owner]
    ok: reply == 1
