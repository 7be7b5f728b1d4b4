-- Stands in the place of a site's job_submit.lua, calls it, and notes what it does. The sandbox is the wall, not this.

local open, load_file = io.open, loadfile

local function note(kind, text)
    local record = open(FOLDER .. "/record", "a")
    record:write(kind, " ", (tostring(text):gsub("%s+", " ")), "\n")
    record:close()
end

local function reach(deed)
    local caller = debug.getinfo(3, "Sl") or {}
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

-- The arguments of a command may hold a password.
for _, call in ipairs({
    { os, "execute", "runs" }, { io, "popen", "runs" }, { os, "remove", "removes" }, { os, "rename", "moves" },
    { io, "output", "writes to" },
}) do
    local real = call[1][call[2]]
    call[1][call[2]] = function(what, ...)
        if type(what) == "string" then
            reach(call[3] .. " " .. (what:gsub("^%s*[%w_]+=%S*", ""):match("%S+") or ""))
        end
        return real(what, ...)
    end
end

-- The files beside the script stand for those of the same name at any path.
local function beside(path)
    local copy = FOLDER .. "/site/" .. tostring(path):match("[^/]*$")
    local file = open(copy)
    return file and file:close() and copy or path
end

function loadfile(path, ...) return load_file(beside(path), ...) end

local function run(chunk, why) return (chunk or error(why, 0))() end
function dofile(path) return run(loadfile(path)) end

local search = require
function require(name)
    if name:find("socket") or name:find("[cC][uU][rR][lL]") or name:find("http") then
        reach("asks for the network, by the module " .. name)
    end
    local own = loadfile(name:gsub("%.", "/") .. ".lua")
    package.preload[name] = package.preload[name] or own
    return search(name)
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
