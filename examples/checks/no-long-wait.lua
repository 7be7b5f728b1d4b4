rule = "No job waits more than two days."
severity = "work"

function check(cluster)
  for _, job in ipairs(cluster.jobs) do
    local waited = job.waited
    expect(waited <= 2 * DAY, job, "it has waited for %.1f days", waited / DAY)
  end
end
