# GET sees a live window, the window ends, and INCR makes the key again with no
# expiry. Once it fills, the limit never resets.
# Mended in ../recipes/window-in-seconds.yaml.
# Breaks under: expiry, lost-reply, resend
name: window-recreated
workload: fixed-window
ops:
  hit:
    steps:
      - {command: [GET, $key], as: seen}
      - {command: [SET, $key, 0, NX, PX, $window_ms], when: seen == nil}
      - {command: [INCR, $key]}
    ok: reply <= limit
