//! The scopes and excuses of `buffer.*`, and what a buffer excuses elsewhere.

excuses! {
    scopes {
        BufferTruth: "A buffer that names no pool counts in the first. No lag excuses a granularity that the pool never had. A size \
            that lost its upper bits is reported as width.round-trip."
        BufferStages: "A job runs only while its buffer is staged in."
        BufferLeak: "The back end must be at work on it within two resolutions."
        BufferPersistent: "A job need not destroy another user's buffer."
        BufferProgress: "It needs the witness of plan.progress, the persistent buffer that the job uses, and space on both sides for \
            the declared lag and two resolutions."
        BufferKept: "It applies to a target that declares that it keeps space, with the causes of plan.no-slip, and to a job that \
            buffer.progress applies to and that names no persistent buffer."
        ToolAnswers: "It applies with --buffer-tool or --buffer-lua, as do the other invariants of the tool. A violation of one ends \
            the case. A call on a buffer that is not there may fail."
        ToolSizes: "Sizes are compared in whole granules. An empty buffer need not be listed."
        ToolCapacity: "Space that is taken at the start stays taken. A tool may grant more than is ordered, so it must grant an order \
            only if twice as much is free. A Lua script need not report free space."
        ToolTeardown: "The space must be free when the call returns. For a buffer that is not there, a dw_wlm_cli may fail with the \
            words that Slurm knows for that."
    }

    BufferExcuse {
        GranularityChanged = "granularity-changed" [BufferRounding, BufferKept]
        "The pool's granularity has changed, which no plan can foresee. A size may be rounded to the old granules, the new ones or \
        both, as a scheduler may round when it takes the job."

        EmptyBuffer = "empty-buffer" [BufferRounding, BufferTruth, BufferStages]
        "A buffer of no size need not be made or shown, and may be in any pool."

        NotPolledYet = "back-end-not-polled-yet" [BufferTruth]
        "For the lag that the target declares, a buffer may be missing, linger or keep the size that was ordered, and a pool's \
        granularity, total and free space may be stale."

        OneDroppedPerPoll = "one-buffer-dropped-per-poll" [BufferTruth] quirk
        "The lag of a lingering buffer starts again when another is dropped, as a poll may drop only one."

        OrderedSizeUntilStagedIn = "ordered-size-until-staged-in" [BufferTruth] quirk
        "A job's buffer may keep the size that was ordered until it is staged in, when the scheduler asks for the real one."

        StageRepeated = "stage-repeated" [BufferStages]
        "A stage-in or stage-out may be repeated, as after a restart."

        DataGivenUp = "data-given-up" [BufferStages]
        "Teardown may cut a stage-out short if the job was cancelled, or was requeued and has ended since, as that gives the data up."

        AwaitsEpilog = "buffer-awaits-epilog" [BufferLeak]
        "A buffer may wait for its job's epilog and health check."

        StageOutFailed = "stage-out-failed" [BufferLeak]
        "A buffer whose stage-out failed may be left to an administrator, as it holds the only copy of the data."

        PersistentGoneAgain = "persistent-buffer-gone-again" [BufferPersistent]
        "A buffer may have gone again since the job was submitted or staged in, or within the declared lag before, as nothing stops \
        its destruction."

        PersistentTooNew = "persistent-buffer-too-new" [BufferPersistent]
        "A job need not destroy a buffer that was made after its submission, or less than the declared lag before it."

        HigherJobWantsBuffer = "higher-job-wants-buffer" [BufferProgress]
        "A job that may be higher wants a buffer too, and space may be kept for that one."

        PoolOverfull = "pool-overfull" [BufferProgress]
        "Coarser granules have left the pool smaller than its buffers, so that it has no space even for an empty one."

        WaitRestarted = "buffer-wait-restarted" [BufferProgress]
        "A restart or reconfigure begins the wait for a buffer again."

        ForeignPersistent = "foreign-persistent-buffer" [BufferProgress, Transition]
        "Another user has had the persistent buffer that the job creates or destroys, so the job may wait or be held."

        SurplusGranted = "surplus-granted" [BufferKept]
        "The back end granted more than was ordered, which no plan can foresee."

        OtherBufferCameOrWent = "other-buffer-came-or-went" [BufferKept]
        "In the same moment a persistent buffer was made in the pool, or some buffer was removed."

        Setback = "buffer-setback" [Transition]
        "A job may be held within a resolution after the back end refuses its buffer or fails its stage-in."

        UsedBufferGone = "used-buffer-gone" [Transition]
        "A job may be held when the persistent buffer that it uses has been destroyed."

        NotReady = "buffer-not-ready" [NoSlip]
        "A job with a buffer is promised nothing by any plan.* until that is staged in, as the back end may take any time, nor while \
        its persistent buffer is missing, went in that moment, or has been another user's."

        StageInNotNoticed = "stage-in-not-noticed" [NoSlip]
        "A target that lags behind the back end may have made its plan before a stage-in of that moment ended."
    }
}
