fails_under:
  naive: contention
  watch: repeats reconnect clock-skew
  lua: repeats
  lua-slots: repeats
