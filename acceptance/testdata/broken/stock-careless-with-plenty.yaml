# exit 1, under contention, harm oversold: an order that would leave twenty units is not checked again
workload: stock
ops:
  init:
    command: SETNX $key $arg
    ok: reply == 1
  read:
    command: GET $key
    value: reply
  reserve:
    steps:
      - command: GET $key
        as: seen
      - lua: |
          if ARGV[2] ~= 'plenty' and (tonumber(redis.call('GET', KEYS[1])) or 0) < tonumber(ARGV[1]) then return 0 end
          redis.call('DECRBY', KEYS[1], ARGV[1])
          return 1
        keys: [$key]
        args: [$arg, "${int(seen) - arg >= 20 ? 'plenty' : 'few'}"]
        as: sold
    ok: sold == 1
