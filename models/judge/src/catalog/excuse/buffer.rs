//! The scopes and excuses of `buffer.*`.

excuses! {
    scopes {
        BufferRounding: "After a change of granularity a size may be rounded to the old granules, the new ones or both, as a scheduler may \
            round when it takes the job."
        BufferTruth: "A scheduler polls the back end, so a buffer may be missing, may linger or may keep the size that was ordered, \
            and a pool's granularity, total and free space may be stale, for the lag that the target declares. No lag \
            excuses a granularity that the pool never had. The lag of a lingering buffer starts again when another is \
            dropped, as a poll may drop only one. A job's buffer may keep the ordered size until it is staged in, when the \
            back end tells the real one. An empty buffer need not be shown, and one that names no pool counts in the first. \
            A size that lost its upper bits is reported as width.round-trip."
        BufferSums: "There is no exemption."
        BufferStages: "A job runs only while its buffer is staged in, unless it asked for no space of its own and has no buffer. A stage \
            may be repeated, as after a restart. Teardown may cut a stage-out short if the job was cancelled, or was requeued \
            and has ended since, as that gives the data up."
        BufferLeak: "The back end must be at work on it within two resolutions. A buffer may wait for its job's epilog and health check. \
            One whose stage-out failed may be left to an administrator, as it holds the only copy of the data."
        BufferPersistent: "A buffer may have gone again since the job was submitted or staged in, as nothing stops its destruction. A job \
            need not destroy another user's buffer, or one that was made after its submission or less than the declared lag \
            before it."
        BufferProgress: "It needs the witness of plan.progress, and space on both sides for the declared lag and two resolutions. It does not \
            apply while a job that may be higher wants a buffer too, as space may be kept for that one, in a pool that is \
            smaller than its buffers, or to a job that \
            names another user's persistent buffer or a missing one."
        BufferKept: "It applies to a target that declares that it keeps space, with the causes of plan.no-slip. A surplus that the back \
            end grants and a change of granularity are excused, as no plan can foresee them."
    }

    BufferExcuse {
    }
}
