# Two callers can both find the key missing before either sets it.
# Mended in ../recipes/idempotency-key.yaml.
# Breaks under: contention
name: exists-then-set
workload: first-visit
ops:
  visit:
    steps:
      - {command: [EXISTS, $key], as: seen}
      - {command: [SET, $key, 1], when: seen == 0}
    ok: seen == 0
