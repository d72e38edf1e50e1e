-- Added by atombench. Each command of the library above is checked before it runs.
local function guard(ARGV)
  local function script(guarded) return guarded end
@guard@
end

local api = {log = redis.log, LOG_DEBUG = redis.LOG_DEBUG, LOG_VERBOSE = redis.LOG_VERBOSE, LOG_NOTICE = redis.LOG_NOTICE, LOG_WARNING = redis.LOG_WARNING}

function api.register_function(name, callback)
  local spec = callback and {function_name = name, callback = callback} or name
  redis.register_function({
    function_name = spec.function_name,
    flags = spec.flags,
    callback = function(keys, args)
      setmetatable(api, {__index = guard(args)})
      return spec.callback(keys, args)
    end,
  })
end

library(api, api)
