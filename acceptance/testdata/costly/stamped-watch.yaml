# exit 0: ids, tokens and times from both clocks are stored, by a loop that retries.
workload: custom
claims: [contention, expiry]
ops:
  append:
    steps:
      - {command: [WATCH, $key]}
      - {command: [LLEN, $key], as: count}
      - {command: [TIME], as: t}
      - {command: [MULTI]}
      - {command: [RPUSH, $key, "${count}/$request_id/$owner/$now_ms/${t[0]}.${t[1]}/$key"]}
      - {command: [EXEC]}
    retry: reply == nil
    value: count
observe:
  log: {command: [LRANGE, $key, 0, -1]}
