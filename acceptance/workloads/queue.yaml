fails_under:
  naive: contention
  pop: crash expiry repeats
  watch: repeats reconnect clock-skew
  lua: repeats
  lmove: repeats
  stream: repeats
