# exit 0, caveat retention, says `for only 1h`: the record is written and checked in one command
workload: first-visit
ops:
  visit:
    command: SET $key $request_id NX EX 3600
    ok: reply == "OK"
