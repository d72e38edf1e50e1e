-- Runs a script on a virtual clock. It does to the script's commands what
-- rewrite.go does to a client's, from the same table.
--
-- Every call of a script makes its functions and tables anew, so there are few,
-- and those for commands that involve time are made only when one is sent.

-- run calls the script with the rest of its arguments, and with api in place of redis.
-- It answers with a list of the script's reply and then a report, unless the reply is no table
-- and there is nothing to report. A report lists deadlines as numbers, and
-- strings that start with k for a key, h for a hash whose fields expire, t for a read of TIME,
-- r for a read of the time left, i for a stream's idle times, and b for a command that is beyond this clock.
-- A negative most_calls asks for a trace: the report then also has the first few commands, each as a list with its reply first.
local function run(api, keys, args, script, ...)
  local last = #args
  local most_calls, clock, own = args[last - 2], args[last - 1], args[last]
  args[last], args[last - 1], args[last - 2] = nil, nil, nil
  local calls, report = 0, {false, nil}

  local function send(name, ...)
    calls = calls + 1
    if calls > 100 and calls > math.abs(most_calls) then
      error('@loops@ ' .. math.abs(most_calls) .. ' commands', 3)
    end
    local count, owned = select('#', ...), false
    for i = 1, count do
      local word = select(i, ...)
      if word == own and word == keys[1] then
        owned = true
      elseif type(word) == 'string' and #word >= #own and string.find(word, own, 1, true) then
        owned = true
        report[#report + 1] = word ~= keys[1] and word ~= keys[2] and 'k' .. word or nil
      end
    end

    -- These are the fields of a command.Timing, with places counted from 1.
    local use, unit, absolute, exact, place, rounding, fields
    local word = type(name) == 'string' and string.upper(name)
    @timings@
    if not use or not owned and use ~= 'clock' then
      report[#report + 1] = use and 'b' .. name .. " on a key of someone else's" or nil
      return redis.pcall(name, ...)
    end

    local words, micros = {...}, tonumber(clock)
    local real, now = micros < 0, math.floor(math.abs(micros) / 1000)
    if fields then
      report[#report + 1] = 'h' .. words[1]
    end
    local option
    if use == 'option' or use == 'last' then
      for i = use == 'last' and 2 + 2 * (tonumber(words[1]) or 0) or place, count - 1 do
        local word = type(words[i]) == 'string' and string.upper(words[i])
        if word == 'FIELDS' then
          break
        end
        @options@
        if exact ~= '' then
          option, place = i, i + 1
          break
        end
      end
    end

    if use == 'expiry' or use == 'value' then
      local n = words[place]
      n = (type(n) == 'number' or type(n) == 'string' and string.find(n, '^[1-9]%d*$')) and tonumber(n)
      if n and n > 0 and n % 1 == 0 and n * unit <= @farthest@ then
        local deadline = n * unit + (absolute and 0 or now)
        report[#report + 1] = deadline
        if not real then
          -- Written as a whole number here, it is spared the server's slow formatting of a float.
          words[place] = deadline > now and string.format('%d', deadline) or '1'
          if option then
            words[option] = exact
          elseif use == 'value' then
            name, count = exact, count + 1
            words[2], words[3], words[4] = words[3], 'PXAT', words[2]
          else
            name = exact
          end
        end
      end
    elseif use == 'clock' then
      report[#report + 1] = 't'
      if not real then
        return {string.format('%d', math.floor(micros / 1000000)), string.format('%d', micros % 1000000)}
      end
    elseif use == 'left' then
      report[#report + 1] = 'r'
      if not real then
        local function left(deadline)
          return type(deadline) == 'number' and deadline >= 0 and math.floor((math.max(deadline - now, 0) + rounding) / unit) or deadline
        end
        local reply = deadline_of and count == 1 and deadline_of(words[1]) or redis.pcall(exact, ...)
        for i = 1, type(reply) == 'table' and #reply or 0 do
          reply[i] = left(reply[i])
        end
        return left(reply)
      end
    elseif use == 'id' and not real and not deadline_of then
      for i = 2, count do
        if words[i] == '*' then
          words[i] = string.format('%d-*', now)
          break
        end
      end
    elseif use == 'idle' then
      report[#report + 1] = 'i'
      if not real then
        local least = (exact == '' or string.upper(words[place - 1] or '') == exact) and tonumber(words[place])
        local beyond = least and least > @longest_idle@
        for i = place + 1, count do
          beyond = beyond or string.find('@idle_options@', ' ' .. string.upper(words[i]) .. ' ', 1, true)
        end
        if beyond then
          report[#report + 1] = 'b' .. name
        elseif least and least % 1 == 0 then
          words[place] = string.format('%d', least * @idle_scale@)
        end
        local reply = redis.pcall(name, unpack(words, 1, count))
        for _, entry in ipairs(type(reply) == 'table' and reply or {}) do
          if type(entry) == 'table' and #entry == 4 and type(entry[3]) == 'number' then
            entry[3] = math.floor(entry[3] / @idle_scale@)
          end
        end
        return reply
      end
    elseif use == 'own' and not real then
      report[#report + 1] = 'b' .. name
    end
    return redis.pcall(name, unpack(words, 1, count))
  end

  if string.byte(most_calls) == 45 then -- a minus sign
    local untraced = send
    send = function(...)
      local reply = untraced(...)
      if calls <= @most_traced@ then
        local entry = {reply or false}
        for i = 1, math.min(select('#', ...), @most_traced@) do
          local word = select(i, ...)
          entry[i + 1] = type(word) == 'number' and string.format('%.17g', word) or tostring(word)
        end
        report[#report + 1] = entry
      end
      return reply
    end
  end

  api.pcall = send
  api.call = function(...)
    local reply = send(...)
    if type(reply) == 'table' and reply.err then
      error(reply.err, 2)
    end
    return reply
  end
  api.__index = redis
  setmetatable(api, api)

  local finished, reply = pcall(script, ...)
  if not finished then
    -- As in the server's own, the first word is the kind of error, and the line comes last.
    local message = tostring(type(reply) == 'table' and reply.err or reply)
    local line, text = string.match(message, '^@?(user_%a+:%d+): (%u+ .*)$')
    reply = {err = line and text .. ' script: on @' .. line or string.find(message, '^%u+ ') and message or 'ERR ' .. message}
  end
  if #report == 1 and type(reply) ~= 'table' then
    return reply
  elseif reply ~= nil then
    report[1] = reply
  end
  return report
end
