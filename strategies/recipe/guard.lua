-- Added by atombench, which could not tell the keys of the script above from
-- its source. Each command is checked before it runs.
local own = table.remove(ARGV)

local function among(names, name)
  return string.find(names, ' ' .. name .. ' ', 1, true)
end

local function objection(name, first, ...)
  name = string.upper(tostring(name))
  if among(' @keyless@ ', name) then
    return nil
  end
  if not first or among(' @refused@ ', name) then
    return name .. ' is not allowed: a recipe may only touch keys that start with $key'
  end
  local keys = among(' @others@ ', name) and redis.call('COMMAND', 'GETKEYS', name, first, ...) or {tostring(first)}
  for _, key in ipairs(keys) do
    if string.sub(key, 1, #own) ~= own then
      return name .. ': the key "' .. key .. '" is outside $key; every key must start with $key, as in $key:name'
    end
  end
end

local function checked(raises)
  return function(...)
    local reason = objection(...)
    if reason then
      error(reason, 2)
    end
    local reply = redis.pcall(...)
    if raises and type(reply) == 'table' and reply.err then
      error(reply.err, 2)
    end
    return reply
  end
end

local guarded = setmetatable({call = checked(true), pcall = checked(false)}, {__index = redis})
return script(guarded, guarded)
