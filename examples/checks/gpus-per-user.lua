rule = "No user holds more than 4 GPUs."

function check(cluster)
  local held = {}
  for _, job in ipairs(cluster.jobs) do
    if (job.state == "running" or job.state == "suspended") and job.gpus > 0 then
      held[job.user] = (held[job.user] or 0) + job.gpus
      expect(held[job.user] <= 4, job, "%s holds %d GPUs", job.user, held[job.user])
    end
  end
end
