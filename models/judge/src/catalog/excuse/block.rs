//! The scopes and excuses of `block.*`.

excuses! {
    scopes {
        BlockGeometry: "A small block has a power of two of compute nodes and at least one I/O node, and starts at a multiple of its \
            size. A box may wrap round the end of a ring, and skip midplanes."
        BlockExclusive: "A block that has a job and is still free may overlap an idle booted one, as a job gets its block before those \
            in the way have been freed."
        BlockWiring: "A mesh takes the cables from its first midplane to its last, and a torus longer than one takes its whole \
            ring. The X dimension of a P is not judged, as its split cables allow more than a ring does."
        SubBlock: "No side of the box is three long, and it does not wrap round."
        BlockAsRequested: "The size is rounded up to a small block, a sub-block or whole midplanes. A geometry may be rotated unless the \
            job forbids it. Where a block is one midplane long it uses no cable, and its connection is not judged. \
            The request is the one that was submitted: a scheduler may show the rounded size in its place, and from the job's \
            first start the shape of its block."
        BlockLayout: "A dynamic block that is being freed may overlap those that replace it, as it is shown until it is gone. \
            A job that asks only for a size, a shape and a limit is not refused if the layout has a block for it on midplanes in \
            service, unless there are accounts, reservations, or a partition that is not up, unlimited and of every midplane."
        BlockState: "A job keeps its block, waits no longer than one freeing and one boot from its start or the last failed boot, and \
            never runs on a block in error. The last of the allowed boots drains the midplanes if it fails. A command need \
            not reach a dynamic block that is being freed, as that may be on its way out. A crash may undo commands on \
            blocks within the time that the target declares. When idle blocks are freed is the scheduler's choice."
    }

    BlockExcuse {
    }
}
