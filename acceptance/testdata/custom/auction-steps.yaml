# exit 1, under contention: two bids on one lot, among many params.
workload: custom
ops:
  bid:
    params: {user: [u1, u2, u3], lot: [x, y], price: [5, 9, 10], currency: [eur, usd], channel: [web, app]}
    steps:
      - {command: [HGET, $key, "$lot:$currency"], as: top}
      - {command: [HSET, $key, "$lot:$currency", $price, "$lot:$currency:by", "$user:$channel"], when: price > int(top)}
    ok: price > int(top)
observe:
  lots: {command: [HGETALL, $key]}
