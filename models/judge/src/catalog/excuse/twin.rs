//! The scopes and excuses of the twins.

excuses! {
    scopes {
        TwinRestart: "Like every twin, it compares each view and each opaque field after each step, up to the first \
            violation of another invariant or the first job whose fate differs."
        TwinUpdate: "The update must follow the submission at once. Its options need a spelling for a submission."
        TwinEmptied: "The twin begins at the last moment before a submission at which no job or reservation is left, \
            every node is in service, and no setting has been changed."
        TwinRace: "At most three commands race. An order may have one pass within it, and may lack a command that \
            was refused while the controller restarted. The views are compared, but for what is only shown."
    }

    TwinExcuse {
        WorkedOutAnew = "worked-out-anew" [TwinRestart, TwinReconfigure, TwinFailover, TwinRefusal, TwinUpdate, TwinPasserBy, TwinNames, TwinEmptied, TwinRace]
        "A plan, a weighted priority, whether a task under a throttle accrues, or a field that the target marks as \
         passing may differ."

        InstantsClose = "instants-close" [TwinRestart, TwinReconfigure, TwinFailover, TwinRefusal, TwinUpdate, TwinPasserBy, TwinNames, TwinEmptied, TwinRace]
        "Two times may differ by the target's resolution."

        TimerDue = "timer-due" [TwinRestart, TwinReconfigure, TwinFailover, TwinRefusal, TwinUpdate, TwinPasserBy, TwinNames, TwinEmptied, TwinRace]
        "Fates, and what is only shown, may part within two resolutions of something that is due, under an option that sets a timer, or where \
         priorities move with time and two jobs wait, or a job has ended that may be forgotten. The comparison then ends."

        PlaysDisagree = "plays-disagree" [TwinRestart, TwinReconfigure, TwinFailover, TwinRefusal, TwinUpdate, TwinPasserBy, TwinNames, TwinEmptied, TwinRace]
        "A difference does not count unless a second play of each twin gives the same two values."

        NumberedInTurn = "numbered-in-turn" [TwinRestart, TwinReconfigure, TwinFailover, TwinRefusal, TwinUpdate, TwinPasserBy, TwinNames, TwinEmptied, TwinRace]
        "A job's number and its place in line may follow from jobs that the twin lacks, or from an event, \
         a restart or a refused submission before it got them."

        NotSaved = "option-not-saved" [TwinRestart, TwinReconfigure, TwinFailover]
        "The comparison ends where the target may undo an option that it declares as unsaved."

        CheckedAtSubmission = "checked-at-submission" [TwinUpdate]
        "A submission may be refused for a value that an update may set. The comparison then ends."

        UpdateOverrides = "update-overrides-max-time" [TwinUpdate]
        "An administrator's update may give a job more than its partition's maximum time, which binds a submission. The \
         comparison then ends."

        PasserByCounts = "passer-by-counts" [TwinPasserBy]
        "A held job counts in its QOS and account. Where they have limits, a command may be refused for it."
    }
}
