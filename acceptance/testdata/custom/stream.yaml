# exit 0: streams, errors as refusals, receipts.
workload: custom
claims: [contention, crash, expiry, lost-reply, resend, script-flush, reconnect]
setup: {command: [SET, $key, 7]}
ops:
  pay:
    params: {amount: [1.5, 4]}
    lua: |
      local seen = redis.call('GET', KEYS[3])
      if seen then return seen end
      if tonumber(redis.call('GET', KEYS[1])) < tonumber(ARGV[1]) then return redis.error_reply('POOR') end
      redis.call('INCRBYFLOAT', KEYS[1], -ARGV[1])
      local id = redis.call('XADD', KEYS[2], '*', 'amount', ARGV[1], 'at', redis.call('TIME')[2])
      redis.call('SET', KEYS[3], id, 'EX', 60)
      return id
    keys: [$key, $key:log, $key:r:$request_id]
    args: [$amount]
    refused_error: POOR
    value: reply
observe:
  balance: {command: [GET, $key]}
  log: {command: [XRANGE, $key:log, "-", "+"]}
invariants: float(balance) >= 0
