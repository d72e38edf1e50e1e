-- Claims a new entry of the stream KEYS[1], or else one that has been pending for
-- ARGV[1] milliseconds. Answers its job and its id, or 0 if there is none.
if redis.call('EXISTS', KEYS[1]) == 0 then
  return 0
end
local new = redis.call('XREADGROUP', 'GROUP', 'workers', 'worker', 'COUNT', 1, 'STREAMS', KEYS[1], '>')
local entry, cursor = new and new[1][2][1], '-'
-- XAUTOCLAIM looks at only ten entries for each that is asked for, so follow its cursor.
while not entry and cursor ~= '0-0' do
  local found = redis.call('XAUTOCLAIM', KEYS[1], 'workers', 'worker', ARGV[1], cursor, 'COUNT', 1)
  entry, cursor = found[2][1], found[1]
end
return entry and {entry[2][2], entry[1]} or 0
