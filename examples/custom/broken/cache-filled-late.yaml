# A slow reader fills the cache after the writer has invalidated it.
# Mended in ../cache-aside.yaml.
# Breaks under: contention
workload: custom
setup: {command: [SET, $key:source, old]}
ops:
  read:
    steps:
      - {command: [GET, $key:cache], as: cached}
      - {command: [GET, $key:source], as: fresh, when: cached == nil}
      - {command: [SET, $key:cache, $fresh, EX, 300], when: cached == nil}
    value: cached ?? fresh
  write:
    params: {text: [new, newer]}
    steps:
      - {command: [SET, $key:source, $text]}
      - {command: [DEL, $key:cache]}
observe:
  source: {command: [GET, $key:source]}
  cache: {command: [GET, $key:cache]}
invariants:
  - cache == nil || cache == source
