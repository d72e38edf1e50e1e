# exit 1, under contention, harm oversold: after two aborts it stops watching
workload: stock
ops:
  init: {command: [SET, $key, $arg, NX], ok: reply == "OK"}
  reserve:
    steps:
      - {command: [WATCH, $key]}
      - {command: [GET, $key], as: left1}
      - {command: [MULTI], when: "int(left1) >= arg"}
      - {command: [DECRBY, $key, $arg], when: "int(left1) >= arg"}
      - {command: [EXEC], as: done1, when: "int(left1) >= arg"}
      - {command: [WATCH, $key], when: "int(left1) >= arg && done1 == nil"}
      - {command: [GET, $key], as: left2, when: "int(left1) >= arg && done1 == nil"}
      - {command: [MULTI], when: "int(left2) >= arg"}
      - {command: [DECRBY, $key, $arg], when: "int(left2) >= arg"}
      - {command: [EXEC], as: done2, when: "int(left2) >= arg"}
      - {command: [GET, $key], as: left3, when: "int(left2) >= arg && done2 == nil"}
      - {command: [DECRBY, $key, $arg], as: done3, when: "int(left3) >= arg"}
    ok: done1 != nil || done2 != nil || done3 != nil
  read: {command: [GET, $key], value: reply}
