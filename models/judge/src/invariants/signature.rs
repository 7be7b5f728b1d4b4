//! Words that tell one bug of an invariant from another.

use std::collections::BTreeSet;

use super::counter::Held;
use super::plan::{fits_when_empty, is_closed, needs_reserved_nodes};
use super::possible::could_run;
use super::reservation::may_share;
use super::scene::Scene;
use super::traits::{history, request_traits};
use crate::catalog::{Counter, Id, Symptom};
use crate::world::{Node, is_gpu};
use crate::{Job, World};
use schedcheck_models::{
    Action, Backfill, BufferId, JobState, JobView, Layout, Name, NameSet, Occasion, Partition, PreemptMode,
    Reply, Seconds, Select, Signature, Subject, Terms, Verb, those,
};

/// For how many jobs every node is tried, to see whether they could ever run.
const TRIED: usize = 16;

impl Scene<'_> {
    pub fn occasions(&self) -> BTreeSet<Occasion> {
        let verb = |(action, reply): (&Action, &Reply)| match reply {
            Reply::Accepted => Occasion::Accepted(action.verb()),
            Reply::Refused(_) => Occasion::Refused(action.verb()),
        };
        let mut after: BTreeSet<Occasion> = self.actions.iter().zip(self.replies).map(verb).collect();
        if self.actions.is_empty() {
            after.insert(Occasion::Time);
        }
        // A backup reads the saved state as a restart does, and so has its faults.
        if after.contains(&Occasion::Accepted(Verb::Failover)) {
            after.insert(Occasion::Accepted(Verb::Restart));
        }
        after
    }

    pub fn signature(&self, id: Id, symptom: &Symptom, subjects: &[Subject]) -> Signature {
        let (after, mut context) = (self.occasions(), self.context(subjects));
        if id == Id::Answer || *symptom == Symptom::JobFromNowhere {
            context.extend(self.actions.iter().flat_map(|action| asked_for(self.world, action)));
        }
        let is_several =
            |action: &Action| matches!(action, Action::Update(_)) && asked_for(self.world, action).len() > 1;
        if id == Id::Refusal && self.actions.iter().any(is_several) {
            context.insert("several new values".into());
        }
        let of_plan = id.is_of_plan();
        let of_scope = matches!(subjects.first(), Some(Subject::Scope(_)));
        if of_plan || of_scope || id == Id::NoUnderflow {
            // A start, a complaint or a shared counter may be due to any job, and may show late.
            // A counter keeps the mark of a job that has ended; a plan does not.
            let others = self.world.jobs.iter().filter(|job| !of_plan || self.world.live.contains(&job.id));
            for job in others.filter(|job| !subjects.contains(&job.subject())) {
                context.extend(history(job).map(|word| format!("other job: {word}")));
            }
        }
        if let (true, Some(&Subject::Job(name))) = (of_plan, subjects.first()) {
            let needs_reserved =
                self.world.job(name).is_some_and(|job| needs_reserved_nodes(self.world, job.terms()));
            let no_backfill = self.world.cluster.backfill == Backfill::None;
            let traits = those([
                ("no backfill", no_backfill),
                ("needs reserved nodes", needs_reserved),
                ("beside a completing job", !self.world.completing.is_empty()),
            ]);
            context.extend(traits.map(String::from));
        }
        context.extend(circumstances(self.world, id).map(String::from));
        Signature { symptom: symptom.to_string(), after, context }
    }

    pub fn context(&self, subjects: &[Subject]) -> BTreeSet<String> {
        let world = self.world;
        let subjects: BTreeSet<Subject> = subjects.iter().copied().collect();
        let concerns = |view: &JobView| {
            let terms = &view.terms;
            subjects.is_empty()
                || subjects.contains(&Subject::Job(view.job))
                || view.occupied().iter().any(|&node| subjects.contains(&Subject::Node(node)))
                || subjects.contains(&Subject::Buffer(BufferId::Job(view.job)))
                || terms.licenses.keys().any(|&license| subjects.contains(&Subject::License(license)))
                || world.scopes(terms).into_iter().any(|scope| subjects.contains(&Subject::Scope(scope)))
        };
        let mut jobs: Vec<(&Job, Option<&JobView>)> =
            self.jobs().map(|(job, changed)| (job, changed.before.as_ref())).collect();
        jobs.retain(|&(job, before)| before.into_iter().chain([&job.view]).any(concerns));
        // A node has few jobs, and any of them may be at fault. Elsewhere the others would be noise.
        if jobs.is_empty() || subjects.iter().any(|subject| matches!(subject, Subject::Node(_))) {
            let alive = world.live.iter().map(|&id| &world.jobs[id]);
            jobs.extend(alive.filter(|job| concerns(&job.view)).map(|job| (job, None)));
        }
        // A buffer may outlast its job.
        let owners = subjects.iter().filter_map(|subject| match subject {
            Subject::Buffer(BufferId::Job(name)) => world.job(*name),
            _ => None,
        });
        jobs.extend(owners.filter(|job| !world.live.contains(&job.id)).map(|job| (job, None)));
        let mut context: BTreeSet<String> = cluster_traits(world).map(String::from).collect();
        context.extend(world.cluster.options().map(|option| option.to_lowercase()));
        for subject in &subjects {
            let Subject::Reservation(name) = subject else { continue };
            let before = self.change.reservations.get(name).and_then(Option::as_ref);
            let flags = world.reservation(*name).or(before).into_iter().flat_map(|view| &view.flags);
            context.extend(flags.map(|flag| format!("{flag} reservation")));
            let beside = world.reservations().filter(|other| other.reservation != *name);
            let kinds = beside.flat_map(|other| {
                those([("recurring", other.period().is_some()), ("sharing", may_share(other))])
            });
            context.extend(kinds.map(|kind| format!("beside a {kind} reservation")));
            let has_spare = world.rooms.keys().any(|room| world.is_spare(room));
            let names_unknown = self.accepted().any(|action| {
                let Action::UpdateReservation(update) = action else { return false };
                update.nodes.iter().flat_map(|nodes| nodes.iter()).any(|&node| world.node(node).is_none())
            });
            context.extend(
                those([("no spare node", !has_spare), ("unknown node", names_unknown)]).map(String::from),
            );
        }
        let has_equals =
            |subject: &Subject| matches!(subject, Subject::Node(node) if runs_equals(world, *node));
        context.extend(
            those([("two partitions of one tier", subjects.iter().any(has_equals))]).map(String::from),
        );
        context.extend(super::buffer::mishaps(self));
        for (number, (job, before)) in jobs.into_iter().enumerate() {
            for view in before.into_iter().chain([&job.view]).filter(|view| view.state == JobState::Pending) {
                let cannot_run = number < TRIED && !fits_when_empty(world, &view.terms);
                let in_service = |node: &Node| node.view.is_in_service();
                let lacks_nodes = number < TRIED
                    && !cannot_run
                    && world.machine.is_none()
                    && !could_run(
                        world,
                        &Terms { reservation: None, ..Terms::clone(&view.terms) },
                        in_service,
                    );
                let no_limit = view.terms.limit == Seconds::UNLIMITED;
                let traits = [
                    ("waiting", true),
                    ("held", view.held),
                    ("cannot run", cannot_run),
                    ("needs nodes that are out", lacks_nodes),
                    ("no limit", no_limit),
                    ("outlasts its reservation", world.now + view.terms.limit > world.reservation_ends(job)),
                    ("begins later", view.begin.is_some_and(|begin| begin > world.now)),
                    (
                        "partition closed",
                        view.terms.partitions.iter().any(|&name| is_closed(world, &view.terms, name)),
                    ),
                ];
                context.extend(those(traits).map(String::from));
            }
            let is_overdue = |view: &JobView| {
                view.state == JobState::Running && view.end.is_some_and(|end| end <= world.now)
            };
            context.extend(
                those([("past its limit", before.into_iter().chain([&job.view]).any(is_overdue))])
                    .map(String::from),
            );
            let scopes = world.scopes(job.terms());
            for measure in world.measures() {
                let limits = scopes.iter().filter_map(|&scope| world.limit(scope, measure)).count();
                let (for_job, measure) =
                    (world.job_limits(job.terms(), measure).next(), Counter::from(measure));
                context.extend(for_job.map(|_| format!("a limit on {measure} for a job")));
                context.extend((limits > 0).then(|| format!("a limit on {measure}")));
                context.extend((limits > 1).then(|| format!("several limits on {measure}")));
            }
            let recurs = job.reservation.and_then(|name| world.reservation(name)?.period());
            context.extend(recurs.map(|_| "in a recurring reservation".to_string()));
            let never_accrued = !scopes.is_empty() && !job.reached.accruing;
            context.extend(never_accrued.then(|| "never seen accruing".to_string()));
            context.extend(history(job).chain(awaited(world, job)));
        }
        context
    }
}

/// What holds of too many cases to tell faults apart, except under these invariants.
fn circumstances(world: &World, id: Id) -> impl Iterator<Item = &'static str> + use<> {
    let has = |test: fn(&Terms) -> bool| world.live.iter().any(|&job| test(world.jobs[job].terms()));
    those([
        ("a node was out", id == Id::Earliest && world.has_had_outage),
        ("was restarted", matches!(id, Id::Owners | Id::ReservedNodes) && world.was_restarted),
        (
            "an exclusive job",
            matches!(id, Id::NoSlip | Id::Earliest | Id::Feasible) && has(|terms| terms.exclusive),
        ),
        (
            "a job of several nodes",
            matches!(id, Id::UsageLimit | Id::Progress) && has(|terms| terms.nodes > 1),
        ),
    ])
}

/// What a refused command would have made, as the world has no record of that.
fn asked_for(world: &World, action: &Action) -> Vec<String> {
    match action {
        Action::Submit(request) => {
            let is_on_array = request.dependency.iter().any(|on| world.jobs_named(on.job) != [on.job]);
            let traits = request_traits(request, &world.terms(request));
            traits.chain(is_on_array.then_some("dependency on an array")).map(String::from).collect()
        }
        Action::Reserve(asked) => {
            let flags = asked.flags.iter().map(|flag| format!("{flag} reservation"));
            flags.chain(asked.count.map(|_| "reservation by count".into())).collect()
        }
        Action::Update(update) => {
            let fields = those([
                ("limit", update.limit.is_some()),
                ("nodes", update.nodes.is_some()),
                ("memory", update.memory.is_some()),
                ("licenses", update.licenses.is_some()),
                ("begin", update.begin.is_some()),
                ("partition", !update.partition.is_empty()),
                ("account", update.account.is_some()),
                ("qos", update.qos.is_some()),
            ]);
            fields.map(|field| format!("new {field}")).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether jobs of two partitions of one tier run on the node.
fn runs_equals(world: &World, node: Name) -> bool {
    let tenants = world.nodes.get(&node).into_iter().flat_map(|node| &node.tenants);
    let running = tenants.map(|tenant| &world.jobs[tenant.job]).filter(|job| job.is(JobState::Running));
    let partitions: BTreeSet<&Name> = running.flat_map(|job| &job.terms().partitions).collect();
    let mut seen = BTreeSet::new();
    partitions.into_iter().filter_map(|name| world.partitions.get(name)).any(|view| !seen.insert(view.tier))
}

fn cluster_traits(world: &World) -> impl Iterator<Item = &'static str> + use<> {
    let cluster = &world.cluster;
    let preempts = |mode| world.preempts_by(mode);
    let has = |test: fn(&Partition) -> bool| cluster.partitions.iter().any(test);
    let kinds = || cluster.nodes.iter().flat_map(|group| group.gres.keys()).filter(|kind| is_gpu(**kind));
    let has_gpus = |is_typed: bool| kinds().any(|kind| kind.as_str().contains(':') == is_typed);
    let layout = cluster.bluegene.as_ref().map(|config| config.layout);
    those([
        ("blue gene", cluster.bluegene.is_some()),
        ("dynamic blocks", layout == Some(Layout::Dynamic)),
        ("listed blocks", layout.is_some_and(|layout| layout != Layout::Dynamic)),
        ("sub-blocks", cluster.bluegene.as_ref().is_some_and(|config| config.sub_blocks)),
        ("a block in error", world.machine.as_ref().is_some_and(|machine| !machine.in_error.is_empty())),
        ("whole nodes", cluster.select == Select::WholeNode),
        ("specialized cores", cluster.nodes.iter().any(|group| group.specialized > 0)),
        ("sockets", cluster.nodes.iter().any(|group| group.sockets > 1)),
        ("threads", cluster.nodes.iter().any(|group| group.threads > 1)),
        ("charged by cpu", cluster.by_cpu),
        ("bound gpus", cluster.nodes.iter().any(|group| !group.gpu_sockets.is_empty())),
        ("gpus with and without a type", has_gpus(true) && has_gpus(false)),
        ("weights", cluster.nodes.iter().any(|group| group.weight != 1)),
        ("a weight of billions", cluster.nodes.iter().any(|group| group.weight >= 1 << 31)),
        ("a tree of switches", !cluster.switches.is_empty()),
        ("a tree of accounts", cluster.accounts.iter().any(|account| account.parent.is_some())),
        ("an exclusive partition", has(|own| own.exclusive)),
        ("default memory", has(|own| own.default_memory.or(own.default_memory_per_cpu).is_some())),
        ("largest memory", has(|own| own.max_memory.is_some())),
        ("largest memory a cpu", has(|own| own.max_memory_per_cpu.is_some())),
        ("allowed accounts", has(|own| !own.allow_accounts.is_empty())),
        ("allowed qos", has(|own| !own.allow_qos.is_empty())),
        ("billing weights", has(|own| !own.billing.is_empty())),
        (
            "grace time",
            has(|own| own.grace_time.is_some()) || cluster.qos.iter().any(|qos| qos.grace_time.is_some()),
        ),
        ("preemption by requeue", preempts(PreemptMode::Requeue)),
        ("preemption by cancel", preempts(PreemptMode::Cancel)),
        ("preemption by suspend", preempts(PreemptMode::Suspend)),
        (
            "a preemptor waits under a limit",
            world.queue.iter().any(|&(_, id)| is_limited_preemptor(world, &world.jobs[id])),
        ),
        ("partition qos", cluster.partitions.iter().any(|partition| partition.qos.is_some())),
        ("partitions share a qos", share_a_qos(&cluster.partitions)),
        (
            "resumed beside another",
            world.nodes.values().any(|node| Held::on(world, node).resumed_beside_another),
        ),
        ("a job was resumed", world.jobs.iter().any(|job| job.has_met(Verb::Resume))),
        ("backup", cluster.backup),
        ("requeue on exit", !world.promises.leeway.requeue_exits.is_empty()),
        ("a partition removed", world.has_lost_a_partition()),
        ("usage factor", cluster.qos.iter().any(|qos| qos.usage_factor.is_some())),
        ("reservations", !world.reservations.is_empty()),
        ("no multifactor", cluster.has_accounts() && cluster.priority.is_none()),
    ])
}

fn is_limited_preemptor(world: &World, job: &Job) -> bool {
    let qos = job.terms().qos.and_then(|name| world.cluster.find_qos(name));
    let has_limit = |scope| world.usage.get(&scope).is_some_and(|view| !view.limits.is_empty());
    world.cluster.preempt.is_some()
        && qos.is_some_and(|qos| !qos.preempts.is_empty())
        && world.scopes(job.terms()).into_iter().any(has_limit)
}

fn share_a_qos(partitions: &[Partition]) -> bool {
    let mut seen = NameSet::default();
    partitions.iter().filter_map(|partition| partition.qos).any(|qos| !seen.insert(qos))
}

/// What the jobs on which a job depends are and have been through.
fn awaited<'a>(world: &'a World, job: &'a Job) -> impl Iterator<Item = String> + 'a {
    let names = job.request.dependency.iter().flat_map(|dependency| world.jobs_named(dependency.job));
    let is_forgotten = |name| world.has_had_job(name) && world.job(name).is_none_or(|other| !other.shown);
    let forgotten = names.clone().any(is_forgotten).then(|| "forgotten".to_string());
    let histories = names.filter_map(|name| world.job(name)).flat_map(history);
    histories.chain(forgotten).map(|word| format!("awaited job: {word}"))
}
