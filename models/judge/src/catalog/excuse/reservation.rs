//! The scopes and excuses of `reservation.*`.

excuses! {
    scopes {
        Owners: "A job outside it may use its nodes if the job's limit ends before it starts. Of a recurring reservation, the \
            current or next occurrence is judged."
        ReservedNodes: "It takes no node from another reservation unless one has maint or overlap, and none from a running job unless \
            it has ignore-jobs. One that was made by count may exchange nodes; with replace-down it must, when a node is down \
            or drained and another is free."
        Lifetime: "It may outlast its end while jobs still name it. A purge may take twice the idle time, as a scheduler may \
            count that from when it first looks. One that is made or updated must be shown, unless it is over or may be \
            purged already, or another action names it in that moment. Any reservation may go in a moment that removes a \
            node or a partition, as the judge does not know which of those a scheduler ties it to."
    }

    ReservationExcuse {
    }
}
