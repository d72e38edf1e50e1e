-- Loads the library above with its functions on the virtual clock, under names of their own.
-- While a library loads, Lua's own functions are out of reach.
local api = {log = redis.log, LOG_DEBUG = redis.LOG_DEBUG, LOG_VERBOSE = redis.LOG_VERBOSE, LOG_NOTICE = redis.LOG_NOTICE, LOG_WARNING = redis.LOG_WARNING}

function api.register_function(name, callback)
  local spec = callback and {function_name = name, callback = callback} or name
  redis.register_function({
    function_name = spec.function_name .. '@suffix@',
    flags = spec.flags,
    callback = function(keys, args) return run(api, keys, args, spec.callback, keys, args) end,
  })
end

library(api, api)
