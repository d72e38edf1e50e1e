fails_under:
  naive: contention
  watch: repeats reconnect clock-skew
  lua: repeats clock-skew
  lua-time: repeats
  gcra: repeats
