//! The names that an action uses, and that something else must define.

use schedcheck_models::{Action, Name};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Kind {
    Job,
    Node,
    Partition,
    License,
    Gres,
    User,
    Account,
    Qos,
    Reservation,
    Pool,
    Buffer,
}

impl Kind {
    pub fn word(self) -> &'static str {
        match self {
            Kind::Job => "job",
            Kind::Node => "node",
            Kind::Partition => "partition",
            Kind::License => "license",
            Kind::Gres => "GRES",
            Kind::User => "user",
            Kind::Account => "account",
            Kind::Qos => "QOS",
            Kind::Reservation => "reservation",
            Kind::Pool => "pool",
            Kind::Buffer => "buffer",
        }
    }
}

pub(crate) struct Mention {
    /// The field that holds the names. Empty where they are the action's whole argument.
    pub field: &'static str,
    pub kind: Kind,
    pub names: Vec<Name>,
}

fn of<'a>(field: &'static str, kind: Kind, names: impl IntoIterator<Item = &'a Name>) -> Mention {
    Mention { field, kind, names: names.into_iter().copied().collect() }
}

pub(crate) fn mentions(action: &Action) -> Vec<Mention> {
    use Action::{
        AddNodes, BlockError, Cancel, Crash, CreateBuffer, DeleteReservation, DestroyBuffer, Down, Drain,
        EndEpilog, EndHealthCheck, EndStage, FailBoot, Finish, FreeBlock, Hold, Reconfigure, Release,
        RemoveNodes, RemovePartition, Requeue, Reserve, Restart, Resume, ResumeBlock, ResumeNode,
        SetGranularity, SetLimits, StartDatabase, StopDatabase, Submit, Suspend, Update, UpdatePartition,
        UpdateReservation, Upgrade,
    };
    match action {
        Submit(request) => vec![
            of("gres", Kind::Gres, request.gres.keys()),
            of("licenses", Kind::License, request.licenses.keys()),
            of("nodelist", Kind::Node, request.nodelist.iter()),
            of("exclude", Kind::Node, request.exclude.iter()),
            of("partition", Kind::Partition, &request.partition),
            of("user", Kind::User, &request.user),
            of("account", Kind::Account, &request.account),
            of("qos", Kind::Qos, &request.qos),
            of("reservation", Kind::Reservation, &request.reservation),
            of("dependency", Kind::Job, request.dependency.iter().map(|other| &other.job)),
        ],
        Cancel(_) | Finish(_) | Hold(_) | Release(_) | Requeue(_) | Suspend(_) | Resume(_) => {
            vec![of("", Kind::Job, &action.job())]
        }
        EndEpilog(end) => vec![of("job", Kind::Job, [&end.job]), of("nodes", Kind::Node, end.nodes.iter())],
        EndHealthCheck(end) => {
            vec![of("job", Kind::Job, [&end.job]), of("down", Kind::Node, end.down.iter())]
        }
        EndStage(end) => vec![of("", Kind::Job, [&end.job])],
        CreateBuffer(outside) => {
            vec![of("pool", Kind::Pool, &outside.pool), of("user", Kind::User, &outside.user)]
        }
        DestroyBuffer(name) => vec![of("", Kind::Buffer, [name])],
        SetGranularity(new) => vec![of("pool", Kind::Pool, [&new.pool])],
        Update(update) => vec![
            of("job", Kind::Job, [&update.job]),
            of("licenses", Kind::License, update.licenses.iter().flat_map(|counts| counts.keys())),
            of("partition", Kind::Partition, &update.partition),
            of("account", Kind::Account, &update.account),
            of("qos", Kind::Qos, &update.qos),
        ],
        Down(nodes) | Drain(nodes) | ResumeNode(nodes) | RemoveNodes(nodes) => {
            vec![of("", Kind::Node, nodes.iter())]
        }
        Reconfigure | Restart | Crash | Upgrade | AddNodes(_) | StopDatabase | StartDatabase => Vec::new(),
        UpdatePartition(update) => vec![
            of("name", Kind::Partition, [&update.name]),
            of("nodes", Kind::Node, update.nodes.iter().flat_map(|nodes| nodes.iter())),
        ],
        RemovePartition(name) => vec![of("", Kind::Partition, [name])],
        Reserve(reservation) => {
            vec![
                of("nodes", Kind::Node, reservation.nodes.iter()),
                of("users", Kind::User, &reservation.users),
            ]
        }
        UpdateReservation(update) => vec![
            of("name", Kind::Reservation, [&update.name]),
            of("nodes", Kind::Node, update.nodes.iter().flat_map(|nodes| nodes.iter())),
            of("users", Kind::User, &update.users),
        ],
        DeleteReservation(name) => vec![of("", Kind::Reservation, [name])],
        BlockError(at) | ResumeBlock(at) | FreeBlock(at) | FailBoot(at) => {
            vec![of("", Kind::Node, [&at.midplane])]
        }
        SetLimits(update) => {
            vec![of("qos", Kind::Qos, &update.qos), of("account", Kind::Account, &update.account)]
        }
    }
}
