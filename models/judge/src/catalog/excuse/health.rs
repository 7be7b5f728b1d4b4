//! The scopes and excuses of `job.health-check`.

excuses! {
    scopes {
        HealthCheck: "That holds across a restart or reconfigure. The check may leave a node that goes down. A job that ends while \
            suspended need not hold CPUs, as it had given them up. A node that fails the check is judged as after `down`."
    }

    HealthExcuse {
    }
}
