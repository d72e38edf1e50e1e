# exit 0, caveat retention, says `expiries vary`: no one draw is its retention
workload: first-visit
ops:
  visit: {command: [SET, $key, 1, NX, EX, "${3600 + now_ms % 300}"], ok: reply == "OK"}
