# exit 1, under expiry, harm duplicate: a visit just before the week turns is forgotten at once, whatever is declared
workload: first-visit
terms: {retention: 1h}
ops:
  visit: {command: [SET, "${key}:${int(now_s / 604800)}", 1, NX, EX, 1209600], ok: reply == "OK"}
