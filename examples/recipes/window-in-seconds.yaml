# A fixed window that counts in seconds and answers with the count.
# Breaks under: lost-reply, resend
name: window-in-seconds
workload: fixed-window
ops:
  hit:
    steps:
      - {command: [MULTI]}
      - {command: [SET, $key:hits, 0, NX, EX, $window_s]}
      - {command: [INCR, $key:hits], as: hits}
      - {command: [EXEC]}
    ok: hits <= limit
