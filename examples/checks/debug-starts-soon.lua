rule = "A debug job starts within 5 minutes."

function check(cluster)
  for _, job in ipairs(cluster.jobs) do
    if job.partition == "debug" or job.qos == "debug" then
      expect(job.waited <= 5 * MINUTE, job, "it has waited for %d s", job.waited)
    end
  end
end
