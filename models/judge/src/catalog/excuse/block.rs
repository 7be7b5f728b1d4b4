//! The scopes and excuses of `block.*`, and of how a request for a block reads back.

excuses! {
    scopes {
        BlockGeometry: "A small block has a power of two of compute nodes and at least one I/O node, and starts at a multiple of its \
            size. A box may wrap round the end of a ring, and skip midplanes."
        BlockWiring: "A mesh takes the cables from its first midplane to its last, and a torus longer than one takes its whole ring."
        SubBlock: "No side of the box is three long, and it does not wrap round."
        BlockAsRequested: "The request is the one that was submitted. The size is rounded up to a small block, a sub-block or whole \
            midplanes. A geometry may be rotated unless the job forbids it. Where a block is one midplane long it uses no cable, \
            and has no connection."
        BlockLayout: "A job that asks only for a size, a shape and a limit is not refused if the layout has a block for it on \
            midplanes in service."
        BlockState: "A job keeps its block, waits no longer than one freeing and one boot from its start or the last failed boot, and \
            never runs on a block in error. The last of the allowed boots drains the midplanes if it fails. When idle blocks are \
            freed is the scheduler's choice."
    }

    BlockExcuse {
        IdleBlockInTheWay = "idle-block-in-the-way" [BlockExclusive, BlockWiring]
        "A block that has a job and is still free may overlap an idle booted one, as a job gets its block before those in the way \
        have been freed."

        SplitCables = "split-cables" [BlockWiring]
        "The X dimension of a P is not judged, as its split cables allow more than a ring does."

        BeingFreed = "block-being-freed" [BlockLayout, BlockState]
        "A dynamic block that is being freed may be on its way out, and is shown until it is gone. It may overlap those that replace \
        it, a command need not reach it, and it may go with its error."

        PolicyMayRefuse = "policy-may-refuse-block" [BlockLayout]
        "A job may be refused where there are accounts, reservations, or a partition that is not up, unlimited and of every midplane."

        NewerThanCommand = "block-newer-than-command" [BlockState]
        "A command does not reach a block that is made after it in the same moment."

        UndoneByCrash = "block-command-undone" [BlockState]
        "A crash may undo commands on blocks within the time that the target declares."

        BootRestarted = "boot-restarted" [BlockState]
        "A restart or reconfigure begins the wait for a boot, and the count of failed boots, again."

        RoundedSizeShown = "rounded-size-shown" [ReadsBack] quirk
        "A job may show the count of compute nodes that it is rounded up to, in place of the one that it asked for."

        ShapeOfBlockShown = "shape-of-block-shown" [ReadsBack] quirk
        "From its first start a job may show the shape of its block, in place of the one that it asked for."
    }
}
