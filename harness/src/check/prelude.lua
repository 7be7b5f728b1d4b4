-- All that a check can reach. It has no I/O, and nothing with which to catch an error or to outlast its budget.
local host = ...
local error, next, rawset, type, format = error, next, rawset, type, string.format
local field, list, breach, spend = host.field, host.list, host.breach, host.spend

-- These loop in C, where no instruction is counted, so they pay in advance for the worst that they can do.
local rep, move, find, gsub = string.rep, table.move, string.find, string.gsub
function string.rep(text, count, separator)
  spend((tonumber(count) or 0) / 16)
  return rep(text, count, separator)
end
function table.move(from, first, last, ...)
  spend((tonumber(last) or 0) + 0.0 - (tonumber(first) or 0))
  return move(from, first, last, ...)
end
for _, name in ipairs({ "insert", "remove" }) do
  local shift = table[name]
  table[name] = function(items, ...)
    local place = tonumber((...))
    if place and type(items) == "table" and (name == "remove" or select("#", ...) > 1) then
      spend((#items + 0.0 - place) / 16)
    end
    return shift(items, ...)
  end
end
-- Each comparison is then an instruction.
local sort = table.sort
function table.sort(items, is_less)
  return sort(items, function(a, b)
    if is_less then return is_less(a, b) end
    return a < b
  end)
end

-- A search cannot be stopped once it runs, and each repetition in its pattern may try every rest of the text.
local function repetitions(pattern)
  local marks = gsub(pattern, "%%[^b]", ".")
  if #pattern < 1000 and not find(marks, "%b", 1, true) then marks = gsub(marks, "%[%^?.[^%]]*%]", ".") end
  return select(2, gsub(marks, "[*+?%%-]", ""))
end
local function afford(text, pattern, is_plain)
  local ways = #pattern
  for level = 1, (is_plain and 0 or repetitions(pattern)) + 1 do
    ways = ways * (#text + level) / level
    if ways > 1e10 then
      error(format("this search of %d bytes could take too long; use fewer of `* + - ?`", #text), 3)
    end
  end
  if ways > 1e6 then spend(0) end
end
for _, name in ipairs({ "find", "match", "gmatch", "gsub" }) do
  local search = string[name]
  string[name] = function(text, pattern, ...)
    if type(pattern) == "string" and (type(text) == "string" or type(text) == "number") then
      afford(text .. "", pattern, name == "find" and (select(3, nil, ...)))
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
    sort(keys)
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
  if holds ~= true and (type(holds) == "table" or type(about) == "boolean") then
    error("`expect` takes the condition first, and then a job, node or reservation, and a message", 2)
  elseif holds then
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
sort(names)
local io_names = { io = 1, os = 1, print = 1, require = 1, dofile = 1, loadfile = 1, package = 1 }
local withheld = { pcall = 1, xpcall = 1, coroutine = 1, load = 1, setmetatable = 1, getmetatable = 1, debug = 1 }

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
      elseif withheld[name] then
        error(format("a check has no `%s`, with which it could get round its limits", name), 2)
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
