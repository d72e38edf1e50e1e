# exit 0: XAUTOCLAIM looks at only ten pending entries, which is enough as they are acked
workload: queue
x-group: &g {lua: "redis.pcall('XGROUP', 'CREATE', KEYS[1], 'g', '0', 'MKSTREAM') return 1", keys: [$key]}
ops:
  push:
    command: XADD $key * job $job
  claim:
    steps:
      - *g
      - {command: XAUTOCLAIM $key g $owner 60000 0-0 COUNT 1, as: old}
      - {command: XREADGROUP GROUP g $owner COUNT 1 STREAMS $key >, as: fresh, when: "len(old[1]) == 0"}
    ok: len(old[1]) > 0 || fresh != nil
    value: "len(old[1]) > 0 ? old[1][0][1][1] : fresh[0][1][0][1][1]"
    remember: {id: "len(old[1]) > 0 ? old[1][0][0] : fresh[0][1][0][0]"}
  ack:
    command: XACK $key g $id
    ok: reply == 1
