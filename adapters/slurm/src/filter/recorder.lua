-- Stands in the place of a site's job_submit.lua, calls it, and notes what it does. The sandbox is the wall, not this.

local open, load_file = io.open, loadfile

local function note(kind, text)
    local record = open(FOLDER .. "/record", "a")
    record:write(kind, " ", (tostring(text):gsub("%s+", " ")), "\n")
    record:close()
end

local function reach(deed)
    local caller = debug.getinfo(3, "Sl") or {}
    if caller.what == "C" then caller = debug.getinfo(4, "Sl") or {} end
    local file = (caller.short_src or ""):match("[^/]*$")
    note("reach", ("line %d of %s %s"):format(caller.currentline or 0, file, deed))
end

function io.open(path, mode)
    local file, why, code = open(path, mode or "r")
    if mode and mode:find("[wa+]") then
        reach("writes to " .. path)
    elseif not file then
        reach("reads " .. path)
    end
    return file, why, code
end

-- Any word of a command may be a password, so none is noted.
for _, call in ipairs({
    { os, "execute" }, { io, "popen" }, { os, "remove", "removes " }, { os, "rename", "moves " },
    { io, "output", "writes to " },
}) do
    local real = call[1][call[2]]
    call[1][call[2]] = function(what, ...)
        if type(what) == "string" then reach(call[3] and call[3] .. what or "runs a program") end
        return real(what, ...)
    end
end

local function is_there(path)
    local file = open(path)
    return file and file:close()
end

for _, name in ipairs({ "lines", "input" }) do
    local real = io[name]
    io[name] = function(...)
        if type((...)) == "string" and not is_there((...)) then reach("reads " .. (...)) end
        return real(...)
    end
end

-- The files beside the script stand for those of the same name at any path.
local function beside(path)
    local copy = FOLDER .. "/site/" .. tostring(path):match("[^/]*$")
    return is_there(copy) and copy or path
end

local function run(chunk, why) return (chunk or error(why, 0))() end

function loadfile(path, ...)
    if not is_there(beside(path)) then reach("reads " .. path) end
    return load_file(beside(path), ...)
end

function dofile(path)
    if not is_there(beside(path)) then reach("reads " .. path) end
    return run(load_file(beside(path)))
end

local search = require
function require(name)
    local own = beside(name:gsub("%.", "/") .. ".lua")
    package.preload[name] = package.preload[name] or (own:find(FOLDER, 1, true) and load_file(own))
    local found, module = pcall(search, name)
    if name:find("socket") or name:find("[cC][uU][rR][lL]") or name:find("http") then
        reach("asks for the network, by the module " .. name)
    elseif not found then
        reach("asks for the module " .. name)
    end
    return found and module or error(module, 0)
end

local function call(what, ...)
    note("call", "")
    local worked, result = pcall(what, ...)
    note(worked and "return" or "error", result)
    if not worked then error(result, 0) end
    return result
end

-- The adapter knows a job and ends it by these.
local kept = { name = true, script = true, work_dir = true, std_in = true, std_out = true, std_err = true }

local function watched(hook)
    return hook and function(job, ...)
        local meta = getmetatable(job)
        local set = meta.__newindex
        meta.__newindex = function(_, field, value)
            if kept[field] then return end
            if job[field] ~= value then note("set", field) end
            set(job, field, value)
        end
        return call(hook, job, ...)
    end
end

local loaded = call(function()
    local result = run(load_file(FOLDER .. "/site/" .. SCRIPT))
    for _, hook in ipairs({ "slurm_job_submit", "slurm_job_modify" }) do
        if type(_G[hook]) ~= "function" then error("it has no function " .. hook, 0) end
    end
    return result
end)
slurm_job_submit, slurm_job_modify = watched(slurm_job_submit), watched(slurm_job_modify)
return loaded
