# The key remembers which request came first, so that request can be repeated safely.
# Breaks under: nothing
name: idempotency-key
workload: first-visit
claims: [contention, crash, expiry, lost-reply, reconnect]
ops:
  visit:
    command: [SET, $key, $request_id, NX, GET]
    ok: reply == nil || reply == request_id
