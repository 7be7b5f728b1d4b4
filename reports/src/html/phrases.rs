//! What a target shows of one thing, as short phrases. Each says which aspect it is about, so that it can be marked.

use schedcheck_judge::{Counter, Field};
use schedcheck_models::{
    Bytes, Counts, Hostlist, JobState, JobView, Measure, Name, NodeSetView, NodeView, Seconds, Share,
};

use super::story::View;
use super::{demands, shares};
use crate::wording::{counted, cut};

const MOST_CHARS: usize = 160;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Aspect {
    State,
    Held,
    Reason,
    Plan,
    Place,
    End,
    Exit,
    Priority,
    /// What a job or its health check was given.
    Shares,
    Drain,
    Completing,
    /// The count and the indices that go with the names of nodes.
    NodeSet,
    /// A block's.
    Error,
    Pool,
    /// A pool's.
    Use,
    Counter(Counter),
    Setting(Field),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shown {
    Always,
    /// What a job asks for matters only where that is what changed.
    IfChanged,
    IfWrong,
}

#[derive(PartialEq)]
pub(super) struct Phrase {
    pub aspect: Aspect,
    pub shown: Shown,
    pub text: String,
}

fn always(aspect: Aspect, text: impl ToString) -> Phrase {
    Phrase { aspect, shown: Shown::Always, text: text.to_string() }
}

fn if_wrong(aspect: Aspect, text: impl ToString) -> Phrase {
    Phrase { shown: Shown::IfWrong, ..always(aspect, text) }
}

fn flag(aspect: Aspect, is_set: bool, word: &str) -> Phrase {
    if is_set { always(aspect, word) } else { if_wrong(aspect, format!("not {word}")) }
}

pub(super) fn list(nodes: &Hostlist) -> String {
    if nodes.is_empty() { "no node".into() } else { cut(&nodes.to_string(), MOST_CHARS) }
}

pub(super) fn joined(items: impl IntoIterator<Item = impl ToString>) -> String {
    let text = Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(",");
    if text.is_empty() { "none".into() } else { cut(&text, MOST_CHARS) }
}

fn counts(counts: &Counts) -> String {
    joined(counts.iter().map(|(name, count)| format!("{name}:{count}")))
}

/// As in `cpus 4` or `memory 2G`.
pub(super) fn measured(measure: Measure, amount: u64) -> String {
    match amount.checked_mul(1 << 20).filter(|_| measure == Measure::Memory) {
        Some(bytes) => format!("{measure} {}", Bytes(bytes)),
        None => format!("{measure} {amount}"),
    }
}

fn node_set(nodes: &NodeSetView) -> Phrase {
    let count = nodes.count.map(|count| format!(" with a count of {count}"));
    let indices =
        nodes.indices.as_ref().map(|indices| format!(" at the indices [{}]", joined(indices.iter())));
    let [count, indices] = [count, indices].map(Option::unwrap_or_default);
    if_wrong(Aspect::NodeSet, format!("{}{count}{indices}", list(&nodes.names)))
}

fn terms(job: &JobView) -> Vec<Phrase> {
    let terms = &job.terms;
    let term = |field, text| Phrase { aspect: Aspect::Setting(field), shown: Shown::IfChanged, text };
    let labelled = |field: Field, value: String| term(field, format!("{field} {value}"));
    let name = |field, name: Option<Name>| labelled(field, joined(name));
    let time = |field, time: Option<Seconds>| labelled(field, joined(time));
    let cnodes = || joined(terms.block.as_ref().map(|block| block.cnodes));
    let size = match &terms.shape {
        // Its count of nodes, and its CPUs and memory on each, are then only lower bounds.
        Some(shape) => demands::of(shape).map(|(field, text)| term(field, text)).collect(),
        None => vec![
            term(Field::NodeCount, counted(terms.nodes, "node")),
            labelled(Field::Cpus, terms.each.cpus.to_string()),
            labelled(Field::Memory, terms.each.memory.to_string()),
        ],
    };
    let others = [
        labelled(Field::Gres, counts(&terms.each.gres)),
        labelled(Field::Licenses, counts(&terms.licenses)),
        term(Field::Exclusive, if terms.exclusive { "exclusive" } else { "not exclusive" }.into()),
        labelled(Field::RequiredNodes, list(&terms.nodelist)),
        labelled(Field::ExcludedNodes, list(&terms.exclude)),
        time(Field::TimeLimit, Some(terms.limit)),
        time(Field::MinimumTime, terms.min_limit),
        time(Field::Deadline, terms.deadline),
        time(Field::BeginTime, job.begin),
        labelled(Field::Partitions, joined(&terms.partitions)),
        name(Field::User, Some(terms.user)),
        name(Field::Account, terms.account),
        match &terms.several_qos[..] {
            [] => name(Field::Qos, terms.qos),
            several => labelled(Field::Qos, format!("one of {}", joined(several))),
        },
        name(Field::Reservation, terms.reservation),
        labelled(Field::ComputeNodes, cnodes()),
    ];
    size.into_iter().chain(others).collect()
}

fn of_job(job: &JobView) -> Vec<Phrase> {
    let is_waiting = job.state == JobState::Pending;
    let nodes = if is_waiting { &job.planned } else { &job.nodes.names };
    let place = job.block.as_ref().map(|block| match &block.sub_block {
        Some(corners) => format!("{corners} of {}", block.site),
        None => block.site.to_string(),
    });
    let shown_if =
        |applies, phrase| if applies { phrase } else { Phrase { shown: Shown::IfWrong, ..phrase } };
    let shares = |shares: &[Share]| {
        let share = |own: &Share| format!("{} on {}", shares::described(own, None), list(&own.nodes));
        let all = Vec::from_iter(shares.iter().map(share));
        if all.is_empty() { "nothing".into() } else { cut(&all.join("; "), MOST_CHARS) }
    };
    let mut phrases = vec![
        always(Aspect::State, if job.is_cleaning() { "in its health check" } else { job.state.word() }),
        flag(Aspect::Held, job.held, "held"),
        match job.start {
            Some(start) if is_waiting => always(Aspect::Plan, format!("expected at {start}")),
            None if is_waiting => if_wrong(Aspect::Plan, "no expected start"),
            start => if_wrong(Aspect::Setting(Field::Start), format!("start {}", joined(start))),
        },
        shown_if(
            place.is_some() || !nodes.is_empty(),
            always(Aspect::Place, format!("on {}", place.unwrap_or_else(|| list(nodes)))),
        ),
        shown_if(
            job.state == JobState::Running && job.end.is_some(),
            always(Aspect::End, job.end.map_or("no end".into(), |end| format!("until {end}"))),
        ),
        shown_if(
            job.restarts > 0,
            always(
                Aspect::Setting(Field::RestartCount),
                format!("after {}", counted(job.restarts, "requeue")),
            ),
        ),
        shown_if(job.reason.is_some(), always(Aspect::Reason, format!("reason {}", joined(&job.reason)))),
        shown_if(job.exit > Some(0), always(Aspect::Exit, format!("exit {}", joined(job.exit)))),
        if_wrong(Aspect::Priority, format!("priority {}", job.priority)),
        if_wrong(
            Aspect::Shares,
            format!("holds {}", shares(if job.is_cleaning() { &job.cleaning } else { &job.shares })),
        ),
        node_set(&job.nodes),
    ];
    phrases.extend(job.is_configuring().then(|| always(Aspect::State, "configuring")));
    phrases
        .extend(job.preempted.map(|time| always(Aspect::State, format!("in its grace time since {time}"))));
    phrases.extend(terms(job));
    phrases
}

fn of_node(node: &NodeView) -> Vec<Phrase> {
    let (used, capacity) = (&node.used, &node.capacity);
    let mut phrases = vec![
        always(Aspect::State, node.state),
        flag(Aspect::Drain, node.drain, "drained"),
        flag(Aspect::Completing, node.completing, "completing"),
    ];
    phrases.extend(node.silent.then(|| always(Aspect::State, "silent")));
    phrases.extend([
        always(Aspect::Counter(Counter::Cpus), format!("{} of {} CPUs", used.cpus, capacity.cpus)),
        always(Aspect::Counter(Counter::Memory), format!("{} of {} memory", used.memory, capacity.memory)),
        if_wrong(Aspect::Setting(Field::Cpus), format!("cpus {}", capacity.cpus)),
        if_wrong(Aspect::Setting(Field::Memory), format!("memory {}", capacity.memory)),
        if_wrong(Aspect::Setting(Field::Gres), format!("gres {}", counts(&capacity.gres))),
    ]);
    phrases.extend(capacity.gres.iter().map(|(kind, all)| {
        always(
            Aspect::Counter(Counter::Gres),
            format!("{} of {all} {kind}", used.gres.get(kind).unwrap_or(&0)),
        )
    }));
    phrases
}

pub(super) fn of(view: View) -> Vec<Phrase> {
    use Aspect::Setting;
    match view {
        View::Job(job) => of_job(job),
        View::Node(node) => of_node(node),
        View::Partition(view) => vec![
            always(Setting(Field::PartitionState), view.state),
            always(Setting(Field::PartitionNodes), list(&view.nodes.names)),
            always(Setting(Field::Tier), format!("tier {}", view.tier)),
            always(Setting(Field::MaximumTime), format!("up to {}", view.max_time)),
            node_set(&view.nodes),
        ],
        View::Reservation(view) => vec![
            always(Aspect::Place, list(&view.nodes.names)),
            always(Setting(Field::ReservationStart), format!("from {}", view.start)),
            always(Setting(Field::ReservationEnd), format!("until {}", view.end)),
            if_wrong(Setting(Field::Owners), format!("owners {}", joined(&view.users))),
            if_wrong(Setting(Field::Flags), format!("flags {}", joined(&view.flags))),
            node_set(&view.nodes),
        ],
        View::License(view) => vec![
            always(Aspect::Counter(Counter::Licenses), format!("{} of {} used", view.used, view.total)),
            if_wrong(Setting(Field::LicenseTotal), format!("total {}", view.total)),
        ],
        View::Usage(view) => {
            let used = view
                .used
                .iter()
                .map(|(&what, &used)| always(Aspect::Counter(what.into()), measured(what, used)));
            let limits = joined(view.limits.iter().map(|(&what, &most)| measured(what, most)));
            used.chain([if_wrong(Setting(Field::Limit), format!("limits {limits}"))]).collect()
        }
        View::Block(view) => vec![
            if_wrong(Aspect::Place, format!("on {}", view.site)),
            always(Aspect::State, view.state),
            flag(Aspect::Error, view.error, "in error"),
        ],
        View::Pool(view) => vec![
            always(Aspect::Use, format!("{} used", view.used)),
            always(Setting(Field::FreeSpace), format!("{} free", view.space.free)),
            if_wrong(Setting(Field::TotalSpace), format!("{} in all", view.space.total)),
            always(Setting(Field::Granularity), format!("granules of {}", view.space.granularity)),
        ],
        View::Buffer(view) => vec![
            always(Setting(Field::Size), view.size),
            view.pool.map_or(if_wrong(Aspect::Pool, "in no pool"), |pool| {
                always(Aspect::Pool, format!("in {pool}"))
            }),
            if_wrong(Setting(Field::Owner), format!("owner {}", view.user)),
        ],
    }
}
