# A flash sale: one order a buyer, which the buyer may cancel.
# A repeated order is told "already bought", although it went through.
# Breaks under: lost-reply, resend
workload: custom
setup: {command: [SET, $key:stock, 2]}
ops:
  buy:
    params: {buyer: [ann, bob, cy]}
    script: buy.lua
    keys: [$key:stock, $key:buyers]
    args: [$buyer]
    ok: reply == 1
  cancel:
    params: {buyer: [ann, bob, cy]}
    script: cancel.lua
    keys: [$key:stock, $key:buyers]
    args: [$buyer]
    ok: reply == 1
observe:
  stock: {command: [GET, $key:stock]}
  buyers: {command: [SCARD, $key:buyers]}
invariants:
  - int(stock) >= 0
  - int(stock) + buyers == 2
