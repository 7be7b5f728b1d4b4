//! The scope and excuses of `job.health-check`.

excuses! {
    scopes {
        HealthCheck: "That holds across a restart or reconfigure. The scheduler has two resolutions to hear of the end. A node that \
            fails the check is judged as after `down`."
    }

    HealthExcuse {
        CheckedNodeLost = "checked-node-lost" [HealthCheck]
        "The check may leave a node that goes down or is removed."

        CpusGivenUp = "cpus-given-up" [HealthCheck]
        "A job that ends while suspended need not hold CPUs, as it had given them up."
    }
}
