# exit 1, caveat retention, under contention: the record is read, and written later
workload: first-visit
ops:
  visit:
    steps:
      - {command: GET $key, as: seen}
      - {command: SETEX $key 3600 $request_id, when: seen == nil}
    ok: seen == nil
