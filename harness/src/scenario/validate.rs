//! What a scenario's types cannot say: each name is defined once, and before it is used.

use std::collections::{HashMap, HashSet};

use schedcheck_judge::Rule;
use schedcheck_models::hint::nearest;
use schedcheck_models::{
    Action, Cluster, Counts, Expect, ExpectedState, InputError, JobState, MAX_NODES, Name, NameSet, Request,
    Scenario, Seconds, Step, Violation,
};

use super::bluegene;
use super::flaw::Flaw;
use super::mentions::{Kind, mentions};
use super::size::{Size, oversized};
use crate::yaml::Place;
use schedcheck_slurm::options;
use schedcheck_slurm::overrides::{BadOverride, Overrides};

/// With more names than this, a wrong one gets no hint.
const MOST_COMPARED: usize = 5_000;

/// The flaws of the cluster, or else those of the first step that has any.
pub(crate) fn flaws(scenario: &Scenario) -> Vec<Flaw> {
    flaws_up_to(scenario, Check::default(), 0)
}

/// For a person, and so with the defined name that is nearest to each that is not.
pub(super) fn all_flaws(scenario: &Scenario) -> Vec<Flaw> {
    let mut all =
        flaws_up_to(scenario, Check { gives_hints: true, ..Check::default() }, InputError::MOST_LISTED);
    all.truncate(InputError::MOST_LISTED + 1);
    all
}

/// No step is begun once there are more than `most`.
fn flaws_up_to(scenario: &Scenario, mut check: Check, most: usize) -> Vec<Flaw> {
    let cause =
        format!("schema {} is unknown; this schedcheck reads schema {}", scenario.schema, Scenario::SCHEMA);
    check.require(scenario.schema == Scenario::SCHEMA, &Place::top("schema"), &cause);
    check.is_hopeless = !check.flaws.is_empty();
    for (index, id) in scenario.checks.iter().enumerate() {
        let cause = format!(
            "write a check as in a report, such as `{}`",
            Rule::new(id.trim_end_matches(".lua"), "").id
        );
        check.require(id.starts_with(Violation::CUSTOM), &Place::top("checks").item(index), &cause);
    }
    check.cluster(&scenario.cluster, &Place::top("cluster"));
    if check.flaws.is_empty() {
        check.flaws.extend(bluegene::check_cluster(&scenario.cluster, &Place::top("cluster")).err());
    }
    let machine = scenario.cluster.bluegene.as_deref();
    let is_machine_sound = machine.is_none() || check.flaws.is_empty();
    for (index, step) in scenario.steps.iter().enumerate() {
        if check.flaws.len() > most || check.is_hopeless || check.nodes > MAX_NODES {
            break;
        }
        let place = &Place::top("steps").item(index);
        if is_machine_sound {
            check.flaws.extend(bluegene::check_step(machine, step, place).err());
        }
        check.step(step, place);
    }
    check.flaws
}

#[derive(Default)]
pub(super) struct Check {
    /// What was removed stays here: naming it again is a fair test of the target.
    pub(super) defined: HashSet<(Kind, Name)>,
    /// What was removed, and so may be defined again.
    removed: HashSet<(Kind, Name)>,
    /// The first task of each array.
    arrays: HashMap<Name, Name>,
    pub(super) nodes: usize,
    size: Size,
    has_acted: bool,
    pub(super) has_pools: bool,
    pub(super) has_accounting: bool,
    /// It is past a limit or of another schema, so that later steps cannot be checked.
    is_hopeless: bool,
    gives_hints: bool,
    flaws: Vec<Flaw>,
}

impl Check {
    pub(super) fn flaw(&mut self, place: &Place, cause: String) {
        self.flaws.push(Flaw { place: place.clone(), cause });
    }

    pub(super) fn require(&mut self, holds: bool, place: &Place, cause: &str) {
        if !holds {
            self.flaw(place, cause.into());
        }
    }

    pub(super) fn define(&mut self, kind: Kind, names: impl IntoIterator<Item = Name>, place: &Place) {
        for name in names {
            if name == Name::undefined() {
                return self.flaw(place, format!("`{name}` is kept as the name that nothing defines"));
            } else if !self.defined.insert((kind, name)) && !self.removed.remove(&(kind, name)) {
                return self.flaw(place, format!("{} `{name}` is defined twice", kind.word()));
            }
        }
    }

    /// Names in an action, which may use `nosuch` to see it refused.
    pub(super) fn uses(&mut self, kind: Kind, names: &[Name], place: &Place) {
        let names: Vec<Name> = names.iter().copied().filter(|name| *name != Name::undefined()).collect();
        self.needs(kind, &names, place);
    }

    pub(super) fn needs(&mut self, kind: Kind, names: &[Name], place: &Place) {
        let mut seen = NameSet::default();
        let (takes_arrays, kind) = if kind == Kind::JobOrArray { (true, Kind::Job) } else { (false, kind) };
        for &name in names {
            if takes_arrays && self.arrays.contains_key(&name) {
                continue;
            } else if !self.defined.contains(&(kind, name)) {
                let cause = match (kind, self.arrays.get(&name)) {
                    (Kind::Job, Some(task)) => format!("`{name}` is an array; name one task, as in `{task}`"),
                    (Kind::Job, _) => format!("no earlier step submits a job `{name}`"),
                    (Kind::Reservation, _) => format!("no earlier step makes a reservation `{name}`"),
                    (Kind::Switch, _) => format!("no earlier switch is named `{name}`"),
                    (Kind::Buffer, _) => format!("no earlier step makes a buffer `{name}`"),
                    _ => format!("the cluster has no {} `{name}`", kind.word()),
                };
                let hint = self.nearest(kind, name).map(|right| format!("; did you mean `{right}`?"));
                return self.flaw(place, cause + &hint.unwrap_or_default());
            } else if kind != Kind::Job && !seen.insert(name) {
                return self.flaw(place, format!("{} `{name}` is listed twice", kind.word()));
            }
        }
    }

    fn nearest(&self, kind: Kind, name: Name) -> Option<String> {
        let is_wanted =
            self.gives_hints && self.defined.len() <= MOST_COMPARED && !self.arrays.contains_key(&name);
        let others = is_wanted.then_some(&self.defined)?.iter().filter(|(own, _)| *own == kind);
        let mut others: Vec<&str> = others.map(|(_, own)| own.as_str()).collect();
        others.sort_unstable();
        nearest(name.as_str(), &others).map(String::from)
    }

    pub(super) fn counts(&mut self, counts: &Counts, place: &Place) {
        for (name, _) in counts.iter().filter(|(_, count)| **count == 0) {
            self.flaw(&place.field(name.as_str()), format!("the count of `{name}` is zero; leave it out"));
        }
    }

    fn cluster(&mut self, cluster: &Cluster, place: &Place) {
        let item = |list: &str, index: usize| place.field(list).item(index);
        self.require(!cluster.nodes.is_empty(), &place.field("nodes"), "the cluster has no nodes");
        for (index, group) in cluster.nodes.iter().enumerate() {
            self.node_group(group, &item("nodes", index));
        }
        match Size::of(cluster) {
            Ok(size) => self.size = size,
            Err((field, cause)) => {
                self.is_hopeless = true;
                return self.flaw(&place.field(field), cause);
            }
        }
        for (field, time) in [("window", cluster.window), ("resolution", cluster.resolution)] {
            let is_sound = time.is_none_or(|time| time > Seconds::ZERO && time < Seconds::UNLIMITED);
            self.require(is_sound, &place.field(field), "this time can be neither zero nor unlimited");
        }
        for BadOverride { key, cause } in Overrides::mistakes(cluster) {
            self.flaw(&place.field("slurm").field(key), cause);
        }
        self.counts(&cluster.licenses, &place.field("licenses"));
        self.define(Kind::License, cluster.licenses.keys().copied(), &place.field("licenses"));
        self.define(Kind::User, cluster.users.iter().copied(), &place.field("users"));
        for (index, partition) in cluster.partitions.iter().enumerate() {
            self.define(Kind::Partition, [partition.name], &item("partitions", index));
        }
        for (index, account) in cluster.accounts.iter().enumerate() {
            self.define(Kind::Account, [account.name], &item("accounts", index));
        }
        for (index, qos) in cluster.qos.iter().enumerate() {
            self.define(Kind::Qos, [qos.name], &item("qos", index));
        }
        self.defaults(cluster);
        self.pools(cluster, place);
        self.has_accounting = cluster.accounting;
        self.switches(cluster, place);
        self.policy(cluster, place);
    }

    /// Defines what [`Cluster::complete`] adds.
    fn defaults(&mut self, cluster: &Cluster) {
        let cluster = cluster.clone().complete();
        self.defined.extend(cluster.partitions.iter().map(|partition| (Kind::Partition, partition.name)));
        self.defined.extend(cluster.users.iter().map(|user| (Kind::User, *user)));
        self.defined.extend(cluster.accounts.iter().map(|account| (Kind::Account, account.name)));
        self.defined.extend(cluster.qos.iter().map(|qos| (Kind::Qos, qos.name)));
    }

    fn step(&mut self, step: &Step, place: &Place) {
        match step {
            Step::Do(action) => self.action(action, place),
            Step::Together(actions) => {
                self.require(!actions.is_empty(), place, "`together` needs at least one action");
                for (index, action) in actions.iter().enumerate() {
                    self.action(action, &place.field("together").item(index));
                }
            }
            Step::Advance(time) | Step::At(time) => {
                self.require(*time < Seconds::UNLIMITED, place, "the clock cannot move without limit");
            }
            Step::Expect(expect) => self.expect(expect, &place.field("expect")),
        }
    }

    fn action(&mut self, action: &Action, step: &Place) {
        self.has_acted = true;
        let place = &step.field(action.verb().word());
        if let Err(cause) = self.size.add(action) {
            self.is_hopeless = true;
            return self.flaw(place, cause);
        }
        for mention in mentions(action) {
            if mention.field.is_empty() {
                self.require(!mention.names.is_empty(), place, "the list is empty");
                self.uses(mention.kind, &mention.names, place);
            } else if !mention.names.is_empty() {
                self.uses(mention.kind, &mention.names, &place.field(mention.field));
            }
        }
        self.buffers(action, place);
        if let Some((holder, listed)) = action.options() {
            for (index, option) in listed.iter().enumerate() {
                if let Err(cause) = options::check(holder, option) {
                    self.flaw(&place.field("slurm").item(index), cause);
                }
            }
        }
        match action {
            Action::Submit(request) => self.submit(request, place),
            Action::Update(update) => {
                update.licenses.iter().for_each(|counts| self.counts(counts, &place.field("licenses")));
            }
            Action::UpdateNode(update) => {
                let is_whole = !update.nodes.is_empty() && !update.slurm.is_empty();
                self.require(
                    is_whole,
                    place,
                    "`update_node` needs `nodes` and at least one option in `slurm`",
                );
            }
            Action::Event(event) => {
                self.require(event.slurm.len() == 1, place, "an event has exactly one item in `slurm`");
                self.require(
                    event.job.is_none() || event.nodes.is_empty(),
                    place,
                    "an event names a job or nodes, not both",
                );
            }
            Action::AddNodes(group) => self.node_group(group, place),
            Action::RemoveNodes(nodes) => self.removed.extend(nodes.iter().map(|node| (Kind::Node, *node))),
            Action::Reserve(reservation) => {
                let is_sized = reservation.nodes.is_empty() == reservation.count.is_some();
                self.require(is_sized, place, "a reservation needs either `nodes` or `count`");
                self.define(Kind::Reservation, [reservation.name], place);
            }
            Action::DeleteReservation(name) => self.removed.extend([(Kind::Reservation, *name)]),
            Action::StopDatabase | Action::StartDatabase => {
                self.require(
                    self.has_accounting,
                    step,
                    "there is no database; add `accounting: true` to the cluster",
                );
            }
            Action::SetLimits(update) => self.limit_update(update, place),
            _ => {}
        }
    }

    fn submit(&mut self, request: &Request, place: &Place) {
        self.counts(&request.gres, &place.field("gres"));
        self.counts(&request.licenses, &place.field("licenses"));
        if let Some((field, cause)) = request.ambiguity().or_else(|| oversized(request)) {
            self.flaw(&place.field(field), cause);
        }
        let names = request.job_names();
        let is_taken = self.arrays.contains_key(&request.job)
            || (request.array.is_some() && self.defined.contains(&(Kind::Job, request.job)));
        self.require(!is_taken, place, &format!("job `{}` is defined twice", request.job));
        self.arrays.extend(request.array.map(|_| (request.job, names[0])));
        self.define(Kind::Job, names, place);
    }

    fn expect(&mut self, expect: &Expect, place: &Place) {
        if let Some(blocks) = &expect.blocks {
            self.needs(Kind::Job, blocks.job.as_slice(), &place.field("blocks").field("job"));
            self.needs(Kind::Node, blocks.midplane.as_slice(), &place.field("blocks").field("midplane"));
        }
        let Expect {
            accepted,
            job,
            node,
            reservation,
            state,
            start,
            latest_start,
            reason,
            books,
            nodes,
            limit,
            partition,
            blocks,
            buffer: _,
            pool: _,
        } = expect;
        let of_buffers = self.expect_buffers(expect, place);
        books.iter().for_each(|books| self.expect_books(books, &place.field("books")));
        self.uses(Kind::Job, job.as_slice(), &place.field("job"));
        self.uses(Kind::Node, node.as_slice(), &place.field("node"));
        self.uses(Kind::Reservation, reservation.as_slice(), &place.field("reservation"));
        self.needs(Kind::Node, nodes.as_deref().unwrap_or_default(), &place.field("nodes"));
        self.needs(Kind::Partition, partition.as_slice(), &place.field("partition"));
        self.require(accepted.is_none() || self.has_acted, place, "no action comes before this `accepted`");

        let is_blank = reason.as_ref().is_some_and(|reason| reason.trim().is_empty());
        self.require(!is_blank, &place.field("reason"), "the reason is empty");

        let of_job = limit.is_some() || partition.is_some() || latest_start.is_some() || reason.is_some();
        let of_span = start.is_some() || nodes.is_some();
        let checks = state.is_some() || of_span || of_job;
        let subjects = [job, node, reservation].into_iter().flatten().count();
        let stands_alone = accepted.is_some() || of_buffers || books.is_some() || blocks.is_some();
        if subjects > 1 || (subjects == 0 && (checks || !stands_alone)) {
            return self.flaw(
                place,
                "`expect` needs one of `job`, `node` and `reservation`, or only `accepted`, `buffer`, `pool` or `books`".into(),
            );
        }
        self.require(subjects == 0 || checks, place, "this expects nothing; add `state`, for example");
        self.require(
            !of_job || job.is_some(),
            place,
            "only a job has a `limit`, a `partition`, a `latest_start` or a `reason`",
        );
        self.require(!of_span || node.is_none(), place, "a node has no `start` and no `nodes`");
        let is_sound = *state != Some(ExpectedState::Gone) || !(of_span || of_job);
        self.require(
            is_sound,
            place,
            "what is gone has no `start`, `nodes`, `limit`, `partition` or `reason`",
        );
        if let Some(state) = state {
            let fits = match state {
                ExpectedState::Gone => true,
                ExpectedState::Job(JobState::Completing) => reservation.is_none(),
                ExpectedState::Job(_) | ExpectedState::Held | ExpectedState::Cleaning => job.is_some(),
                ExpectedState::Node(_) | ExpectedState::Drain => node.is_some(),
            };
            let subject = job.map(|_| "job").or(node.map(|_| "node")).unwrap_or("reservation");
            self.require(fits, &place.field("state"), &format!("`{state}` is no state of a {subject}"));
        }
    }
}
