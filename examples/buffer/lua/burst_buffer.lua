-- A small burst_buffer.lua. It keeps the books of a storage system in a file, and moves no data.
-- Slurm loads it anew for each call, so nothing lasts in a variable.

local STATE = os.getenv("SCHEDCHECK_STATE") or "/var/lib/example-buffers"
-- A line for each pool: its name, its granularity in bytes, and its number of granules.
local POOLS = "flash 1073741824 12\ndisk 16777216 1000\nexact 1 1125899906842624\n"

local function read(name, otherwise)
    local file = io.open(STATE .. "/" .. name)
    if not file then return otherwise end
    local text = file:read("*a")
    file:close()
    return text
end

-- Lua would write a large number with an exponent.
local function digits(number) return string.format("%.0f", number) end

local function load_buffers()
    local buffers = {}
    for job, pool, size, stage in read("buffers", ""):gmatch("(%S+) (%S+) (%d+) (%S+)") do
        buffers[job] = { pool = pool, size = tonumber(size), stage = stage }
    end
    return buffers
end

local function save(buffers)
    local file = assert(io.open(STATE .. "/buffers.new", "w"))
    for job, buffer in pairs(buffers) do
        file:write(job, " ", buffer.pool, " ", digits(buffer.size), " ", buffer.stage, "\n")
    end
    file:close()
    assert(os.rename(STATE .. "/buffers.new", STATE .. "/buffers"))
    return slurm.SUCCESS
end

local function load_pools(buffers)
    local pools = {}
    for name, granularity, quantity in read("pools", POOLS):gmatch("(%S+) (%d+) (%d+)") do
        local pool = { name = name, granularity = tonumber(granularity), quantity = tonumber(quantity) }
        pool.free = pool.quantity
        for _, buffer in pairs(buffers) do
            if buffer.pool == name then pool.free = pool.free - buffer.size / pool.granularity end
        end
        pools[#pools + 1], pools[name] = pool, pool
    end
    return pools
end

function slurm_bb_pools()
    local entries = {}
    for place, pool in ipairs(load_pools(load_buffers())) do
        entries[place] = string.format('{"id": "%s", "granularity": %s, "quantity": %s, "free": %s}',
            pool.name, digits(pool.granularity), digits(pool.quantity), digits(pool.free))
    end
    return slurm.SUCCESS, '{"pools": [' .. table.concat(entries, ", ") .. "]}"
end

function slurm_bb_setup(job_id, _uid, _gid, pool_name, size)
    local buffers = load_buffers()
    local pool = load_pools(buffers)[pool_name]
    if buffers[job_id] then return slurm.ERROR, "the job has a buffer already" end
    if not pool then return slurm.ERROR, "there is no such pool" end
    local granules = math.ceil(tonumber(size) / pool.granularity)
    if granules > pool.free then return slurm.ERROR, "the pool has no room" end
    buffers[job_id] = { pool = pool_name, size = granules * pool.granularity, stage = "empty" }
    return save(buffers)
end

local function reach(stage)
    return function(job_id)
        local buffers = load_buffers()
        if not buffers[job_id] then return slurm.ERROR, "the job has no buffer" end
        buffers[job_id].stage = stage
        return save(buffers)
    end
end
slurm_bb_data_in, slurm_bb_data_out = reach("staged-in"), reach("staged-out")

function slurm_bb_real_size(job_id)
    local buffer = load_buffers()[job_id]
    if not buffer then return slurm.ERROR, "the job has no buffer" end
    return slurm.SUCCESS, digits(buffer.size)
end

-- It also comes for a job that has no buffer, or has none any more.
function slurm_bb_job_teardown(job_id)
    local buffers = load_buffers()
    buffers[job_id] = nil
    return save(buffers)
end

local function succeed() return slurm.SUCCESS end
slurm_bb_job_process, slurm_bb_paths, slurm_bb_pre_run, slurm_bb_post_run = succeed, succeed, succeed, succeed
slurm_bb_test_data_in, slurm_bb_test_data_out, slurm_bb_get_status = succeed, succeed, succeed
