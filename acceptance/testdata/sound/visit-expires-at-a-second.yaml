# exit 0, says `whole seconds`: EXAT drops the part of the second that has gone
workload: first-visit
terms: {retention: 10m}
ops:
  visit: {command: [SET, $key, 1, NX, EXAT, "${now_s + 600}"], ok: reply == "OK"}
