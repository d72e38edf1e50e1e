# exit 0: many params.
workload: custom
ops:
  bid:
    params: {user: [u1, u2, u3], lot: [x, y], price: [5, 9, 10], currency: [eur, usd], channel: [web, app]}
    lua: |
      local top = tonumber(redis.call('HGET', KEYS[1], ARGV[1]) or 0)
      if tonumber(ARGV[2]) <= top then return {'LOW', top} end
      redis.call('HSET', KEYS[1], ARGV[1], ARGV[2], ARGV[1]..':by', ARGV[3])
      return {'OK', top}
    keys: [$key]
    args: ["$lot:$currency", $price, "$user:$channel"]
    ok: reply[0] == "OK"
    value: reply
observe:
  lots: {command: [HGETALL, $key]}
