# exit 1, under lost-reply, harm not atomic: the first try is read and overwritten, and the repeat brings it back
workload: custom
claims: [contention, lost-reply]
ops:
  put: {command: [SET, $key, $colour], params: {colour: [red, blue]}}
  get: {command: [GET, $key], value: reply}
observe:
  stored: {command: [GET, $key]}
