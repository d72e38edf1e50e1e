# exit 0, says `at most 1000`: a unit is an entry in a list, so a million of them is no fair trial
workload: stock
ops:
  init:
    lua: |
      if redis.call('SETNX', KEYS[2], 1) == 0 then return 0 end
      for unit = 1, tonumber(ARGV[1]) do redis.call('RPUSH', KEYS[1], unit) end
      return 1
    keys: [$key, "$key:seeded"]
    args: [$arg]
    ok: reply == 1
  reserve:
    command: [LPOP, $key]
    ok: reply != nil
  read:
    command: [LLEN, $key]
