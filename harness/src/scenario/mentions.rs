//! The names that an action uses, and that something else must define.
//!
//! No pattern here has a `..`, so a new verb or field does not compile until it has a mention or a `_`.

use schedcheck_models::{
    Action, EndEpilog, EndHealthCheck, EndStage, Event, Finish, IoNode, JobUpdate, LimitUpdate, Name,
    NodeGroup, NodeUpdate, OutsideBuffer, PartitionUpdate, Regranulation, Request, Requeue, Reservation,
    ReservationUpdate,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Kind {
    Job,
    JobOrArray,
    Node,
    Switch,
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
            Kind::Job | Kind::JobOrArray => "job",
            Kind::Switch => "switch",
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

fn of_request(request: &Request) -> Vec<Mention> {
    let Request {
        gres,
        licenses,
        nodelist,
        exclude,
        partition,
        user,
        account,
        qos,
        reservation,
        dependency,
        gpus,
        gpus_per_node,
        gpus_per_task,
        // It may name a feature that no node has, to see it refused.
        constraint: _,
        // It defines names too, and so `cray.rs` checks it.
        buffer: _,
        job: _,
        nodes: _,
        cnodes: _,
        geometry: _,
        no_rotate: _,
        connection: _,
        cpus: _,
        memory: _,
        tasks: _,
        tasks_per_node: _,
        cpus_per_task: _,
        memory_per_cpu: _,
        memory_per_gpu: _,
        enforce_binding: _,
        switches: _,
        switch_wait: _,
        exclusive: _,
        limit: _,
        min_limit: _,
        begin: _,
        deadline: _,
        array: _,
        hold: _,
        runtime: _,
        epilog: _,
        health_check: _,
        slurm: _,
    } = request;
    vec![
        of("gres", Kind::Gres, gres.keys()),
        of("gpus", Kind::Gres, gpus.iter().map(|own| &own.kind)),
        of("gpus_per_node", Kind::Gres, gpus_per_node.iter().map(|own| &own.kind)),
        of("gpus_per_task", Kind::Gres, gpus_per_task.iter().map(|own| &own.kind)),
        of("licenses", Kind::License, licenses.keys()),
        of("nodelist", Kind::Node, nodelist.iter()),
        of("exclude", Kind::Node, exclude.iter()),
        of("partition", Kind::Partition, partition),
        of("user", Kind::User, user),
        of("account", Kind::Account, account),
        of("qos", Kind::Qos, qos),
        of("reservation", Kind::Reservation, reservation),
        of("dependency", Kind::JobOrArray, dependency.iter().map(|other| &other.job)),
    ]
}

pub(crate) fn mentions(action: &Action) -> Vec<Mention> {
    match action {
        Action::Submit(request) => of_request(request),
        Action::Cancel(job)
        | Action::Hold(job)
        | Action::Release(job)
        | Action::Suspend(job)
        | Action::Resume(job)
        | Action::Finish(Finish { job, exit: _ })
        | Action::Requeue(Requeue { job, hold: _ })
        | Action::EndStage(EndStage { job, fails: _ }) => vec![of("", Kind::Job, [job])],
        Action::EndEpilog(EndEpilog { job, nodes, exit: _ }) => {
            vec![of("job", Kind::Job, [job]), of("nodes", Kind::Node, nodes.iter())]
        }
        Action::EndHealthCheck(EndHealthCheck { job, down }) => {
            vec![of("job", Kind::Job, [job]), of("down", Kind::Node, down.iter())]
        }
        Action::CreateBuffer(OutsideBuffer { pool, user, name: _, size: _ }) => {
            vec![of("pool", Kind::Pool, pool), of("user", Kind::User, user)]
        }
        Action::DestroyBuffer(name) => vec![of("", Kind::Buffer, [name])],
        Action::SetGranularity(Regranulation { pool, granularity: _ }) => {
            vec![of("pool", Kind::Pool, [pool])]
        }
        Action::Update(update) => {
            let JobUpdate {
                job,
                licenses,
                partition,
                account,
                qos,
                limit: _,
                nodes: _,
                memory: _,
                begin: _,
                slurm: _,
            } = &**update;
            vec![
                of("job", Kind::Job, [job]),
                of("licenses", Kind::License, licenses.iter().flat_map(|counts| counts.keys())),
                of("partition", Kind::Partition, partition),
                of("account", Kind::Account, account),
                of("qos", Kind::Qos, qos),
            ]
        }
        Action::Down(nodes)
        | Action::Drain(nodes)
        | Action::ResumeNode(nodes)
        | Action::RemoveNodes(nodes) => vec![of("", Kind::Node, nodes.iter())],
        Action::Event(event) => {
            let Event { job, nodes, slurm: _ } = &**event;
            vec![of("job", Kind::Job, job), of("nodes", Kind::Node, nodes.iter())]
        }
        Action::UpdateNode(NodeUpdate { nodes, slurm: _ }) => vec![of("nodes", Kind::Node, nodes.iter())],
        Action::AddNodes(NodeGroup {
            names: _,
            cpus: _,
            memory: _,
            gres: _,
            specialized: _,
            sockets: _,
            threads: _,
            gpu_sockets: _,
            features: _,
            weight: _,
        })
        | Action::Reconfigure
        | Action::Restart
        | Action::Crash
        | Action::Upgrade
        | Action::Failover
        | Action::StopDatabase
        | Action::StartDatabase => Vec::new(),
        Action::UpdatePartition(PartitionUpdate {
            name,
            nodes,
            tier: _,
            max_time: _,
            state: _,
            slurm: _,
        }) => vec![
            of("name", Kind::Partition, [name]),
            of("nodes", Kind::Node, nodes.as_deref().unwrap_or_default()),
        ],
        Action::RemovePartition(name) => vec![of("", Kind::Partition, [name])],
        Action::Reserve(reservation) => {
            let Reservation { nodes, users, name: _, count: _, start: _, duration: _, flags: _, slurm: _ } =
                &**reservation;
            vec![of("nodes", Kind::Node, nodes.iter()), of("users", Kind::User, users)]
        }
        Action::UpdateReservation(update) => {
            let ReservationUpdate { name, nodes, users, count: _, start: _, duration: _, slurm: _ } =
                &**update;
            vec![
                of("name", Kind::Reservation, [name]),
                of("nodes", Kind::Node, nodes.as_deref().unwrap_or_default()),
                of("users", Kind::User, users),
            ]
        }
        Action::DeleteReservation(name) => vec![of("", Kind::Reservation, [name])],
        Action::BlockError(at) | Action::ResumeBlock(at) | Action::FreeBlock(at) | Action::FailBoot(at) => {
            let IoNode { midplane, io_node: _ } = at;
            vec![of("", Kind::Node, [midplane])]
        }
        Action::SetLimits(update) => {
            // `policy.rs` checks the names in limits.
            let LimitUpdate { qos, account, group: _, per_user: _, per_account: _, per_job: _, slurm: _ } =
                &**update;
            vec![of("qos", Kind::Qos, qos), of("account", Kind::Account, account)]
        }
    }
}
