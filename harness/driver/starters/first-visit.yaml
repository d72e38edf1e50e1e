- name: visit
  comment: Say yes to the first visit only.
  command: [SETNX]
  fields: [key, request_id]
  gives: ok
