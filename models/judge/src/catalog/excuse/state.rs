//! The scopes and excuses of `state.*`, `width.*`.

excuses! {
    scopes {
        Preserved: "Estimates and priorities may change. What happened within the time that the target declares before a crash may be \
            undone; nothing is then concluded from the history of those jobs, nodes and reservations, though their counters \
            must still add up. Once a crash has really undone part of a job's history that holds for all jobs and nodes, as \
            the nodes remember what the controller forgot."
        Refusal: "It applies to what a refused command names, and to all that a moment changes if all its commands were refused."
        ReadsBack: "Time limits and memory may be rounded up to the declared units. A job with a minimum time may have its limit cut \
            to that. A job may lose a node, partition or reservation that is no longer there, a drained partition, and a \
            reservation that is no longer its user's. A job with a deadline and no limit may be given one. After any update \
            a job may be exclusive, as it may have been in an exclusive partition, and its minimum time is not read, as a \
            new limit may change that. A job \
            with a burst buffer may be made exclusive, and have its begin time put off by up to the declared lag while \
            its buffer is staged in again."
        Width: "It applies to counts and seconds from 2^15 and to sizes from 2^31 bytes. A refusal is fine. A difference that \
            is neither a wrap at 16 or 32 bits nor a float's rounding is reported under state.* unless the number is 2^31 or more. \
            It also applies to usage from 2^31 CPU-seconds, where a figure that is off by a multiple of 2^32, or is negative, \
            has wrapped."
    }

    StateExcuse {
    }
}
