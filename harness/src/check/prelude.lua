-- All that a check can reach. It has no I/O, and nothing with which to catch an error or to outlast its budget.
local host = ...
local error, next, rawset, type, format = error, next, rawset, type, string.format
local field, list, breach, spend = host.field, host.list, host.breach, host.spend

-- These loop in C, where no instruction is counted, so they pay in advance for the worst that they can do.
local rep, move, gsub = string.rep, table.move, string.gsub
function string.rep(text, count, separator)
  spend((tonumber(count) or 0) / 16)
  return rep(text, count, separator)
end
function table.move(from, first, last, ...)
  spend((tonumber(last) or 0) + 0.0 - (tonumber(first) or 0))
  return move(from, first, last, ...)
end
local repeats = setmetatable({}, {
  __mode = "v",
  __index = function(known, pattern)
    local _, count = gsub(gsub(pattern, "%%[^b]", ""), "[*+?%-b]", "")
    known[pattern] = count
    return count
  end,
})
for _, name in ipairs({ "find", "match", "gmatch", "gsub" }) do
  local search = string[name]
  string[name] = function(text, pattern, ...)
    if type(text) == "string" and type(pattern) == "string" then
      local ways = #pattern
      for level = 1, repeats[pattern] + 1 do
        ways = ways * (#text + level) / level
      end
      if ways > 1e6 then spend(ways / 100) end
    end
    return search(text, pattern, ...)
  end
end
string.dump, math.random, math.randomseed = nil, nil, nil

-- A field is fetched when it is first read. The host makes a new table once its subject changes.
local function refuse(_, key)
  error(format("a check cannot set `%s`, or change the cluster at all", key), 2)
end
local subject = { __index = field, __newindex = refuse }

-- The order of Lua's own `pairs` differs from run to run, and a finding must repeat.
local function sorted_pairs(map)
  if type(map) ~= "table" then error(format("`pairs` needs a table, and got a %s value", type(map)), 2) end
  local keys = getmetatable(map) == subject and host.keys(map)
  if not keys then
    local kind = type((next(map)))
    if kind ~= "string" then return next, map end
    keys = {}
    for key in next, map do
      if type(key) ~= kind then return next, map end
      keys[#keys + 1] = key
    end
    table.sort(keys)
  end
  local place = 0
  return function()
    repeat place = place + 1 until keys[place] == nil or map[keys[place]] ~= nil
    local key = keys[place]
    return key, key and map[key]
  end
end

local held = 0
local function expect(holds, about, ...)
  if holds then
    held = held + 1
  elseif type(about) == "string" then
    breach(nil, ... == nil and about or format(about, ...))
  else
    breach(about, ... ~= nil and format(...) or nil)
  end
end

local given = {
  assert = assert, error = error, ipairs = ipairs, next = next, select = select, tonumber = tonumber,
  tostring = tostring, type = type, math = math, string = string, table = table, utf8 = utf8,
  pairs = sorted_pairs, expect = expect, MINUTE = 60, HOUR = 3600, DAY = 86400,
}
local names = {}
for name in next, given do names[#names + 1] = name end
table.sort(names)
local io_names = { io = 1, os = 1, print = 1, require = 1, dofile = 1, loadfile = 1, package = 1 }

-- A misspelt name must not read as `nil`.
local function new_globals()
  local declared, globals = {}, {}
  for name, value in next, given do globals[name] = value end
  return setmetatable(globals, {
    __newindex = function(_, name, value)
      declared[name] = true
      rawset(globals, name, value)
    end,
    __index = function(_, name)
      if io_names[name] then
        error(format("a check has no `%s`: it cannot use files, programs or the terminal", name), 2)
      elseif not declared[name] then
        error(format("`%s` has no value; set it first, or %s", name, host.hint(name, names)), 2)
      end
    end,
  })
end

local lists = {
  __newindex = refuse,
  __index = function(cluster, key)
    local made = list(key)
    rawset(cluster, key, made)
    return made
  end,
}

local function moment(check, now)
  held = 0
  if check(setmetatable({ now = now }, lists)) ~= nil then
    error("`check` returns a value, which nothing reads; state the rule with `expect`", 0)
  end
  return held
end

return subject, new_globals, moment
