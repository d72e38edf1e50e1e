-- Makes the function run, above, safe to repeat for 30 seconds. The last key is
-- named after the request, and remembers the reply.
local receipt = KEYS[#KEYS]
local remembered = redis.call('GET', receipt)
if remembered then
  return cmsgpack.unpack(remembered)
end
local reply = run()
-- A refusal, 0, granted nothing, so its repeat may be decided afresh.
if reply ~= 0 then
  redis.call('SET', receipt, cmsgpack.pack(reply), 'PX', 30000)
end
return reply
