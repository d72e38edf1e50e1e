-- Added by atombench, which could not tell the keys of the script above from
-- its source. Each command is checked before it runs.
local own = table.remove(ARGV)
local may_have_prefix = @prefixedKeys@

local function among(names, name)
  return string.find(names, ' ' .. name .. ' ', 1, true)
end

local function objection(name, first, ...)
  name = string.upper(tostring(name))
  if among(' @keyless@ ', name) then
    return nil
  end
  if not first or among(' @refused@ ', name) then
    return name .. ' is not allowed: a recipe may only touch keys that contain $key'
  end
  local keys = {tostring(first)}
  if among(' @others@ ', name) then
    for _, word in ipairs({first, ...}) do
      local option = string.upper(tostring(word))
      if among(' @refusedOptions@ ', name .. ':' .. option) then
        return name .. ' with ' .. option .. ' is not allowed'
      end
    end
    keys = redis.call('COMMAND', 'GETKEYS', name, first, ...)
  end
  for _, key in ipairs(keys) do
    local place = string.find(key, own, 1, true)
    if not place then
      return name .. ': the key "' .. key .. '" is outside $key; @keyRule@'
    end
    if place > 1 and not may_have_prefix then
      return name .. ': the key "' .. key .. '" does not start with $key; @prefixRule@'
    end
  end
end

local function checked(raises)
  return function(...)
    local reason = objection(...)
    if reason then
      error(reason .. '@objection@', 2)
    end
    local reply = redis.pcall(...)
    if raises and type(reply) == 'table' and reply.err then
      error(reply.err, 2)
    end
    return reply
  end
end

local guarded = setmetatable({call = checked(true), pcall = checked(false)}, {__index = redis})
-- Only Valkey has the name "server". On Redis, reading it fails here as it would in the script.
local guarded_server = setmetatable({}, {__index = function(_, name) return server and guarded[name] end})
return script(guarded, guarded_server)
