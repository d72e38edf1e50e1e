# exit 1, under expiry, harm duplicate: PX where EX was meant, which only the declared retention shows
workload: first-visit
terms: {retention: 10m}
ops:
  visit:
    command: SET $key 1 NX PX 600
    ok: reply == "OK"
