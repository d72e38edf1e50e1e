# exit 2, says `library of Redis Functions`: a recipe takes scripts
workload: counter
ops:
  add:
    lua: |
      #!lua name=counters
      redis.register_function('add', function(keys, args) return redis.call('INCRBY', keys[1], args[1]) end)
    keys: [$key]
    args: [$arg]
    value: reply
