-- A job with GPUs that names no partition goes to the one that has them.
function slurm_job_submit(job, partitions, uid)
    if job.partition == nil and (job.tres_per_node or ""):find("gpu") then
        job.partition = "gpu"
    end
    return slurm.SUCCESS
end

function slurm_job_modify(job, record, partitions, uid)
    return slurm.SUCCESS
end
