//! What forbids a command: it names what is not there, or what is not its user's.
//!
//! A command that merely finds its subject in the wrong state may be accepted, and then do nothing.

use crate::World;
use crate::catalog::Flaw;
use schedcheck_models::{
    Action, JobState, JobUpdate, Name, PartitionState, Request, ReservationFlag, Subject,
};

type Checked = Result<(), (Flaw, Name)>;

fn each(names: impl IntoIterator<Item = Name>, flaw: Flaw, is_right: impl Fn(Name) -> bool) -> Checked {
    names.into_iter().find(|&name| !is_right(name)).map_or(Ok(()), |name| Err((flaw, name)))
}

pub(super) fn of(world: &World, action: &Action) -> Option<(Flaw, Name)> {
    // After a crash that undid something, what the judge knows of names may be out of date.
    check(world, action).err().filter(|_| !world.is_unsure(Subject::Controller))
}

fn check(world: &World, action: &Action) -> Checked {
    let cluster = &world.cluster;
    each(action.job(), Flaw::UnknownJob, |job| world.has_had_job(job))?;
    let nodes =
        |names: &[Name]| each(names.iter().copied(), Flaw::UnknownNode, |node| world.node(node).is_some());
    let users =
        |names: &[Name]| each(names.iter().copied(), Flaw::UnknownUser, |user| cluster.users.contains(&user));
    let is_there = |name| world.reservation(name).is_some();
    match action {
        Action::Submit(request) => {
            nodes(&request.nodelist)?;
            users(request.user.as_slice())?;
            of_request(world, request)
        }
        Action::Update(update) => of_update(world, update),
        Action::Down(names) | Action::Drain(names) | Action::ResumeNode(names) => nodes(names),
        Action::UpdatePartition(update) => {
            partitions(world, &[update.name])?;
            update.nodes.iter().try_for_each(|names| nodes(names))
        }
        Action::Reserve(asked) => {
            let may_be_gone = |name| {
                let view = world.reservation(name);
                view.is_none_or(|view| {
                    view.end <= world.now + world.patience()
                        || view.flags.contains(&ReservationFlag::PurgeComp)
                })
            };
            each([asked.name], Flaw::NameInUse, may_be_gone)?;
            nodes(&asked.nodes).and(users(&asked.users))
        }
        Action::UpdateReservation(update) => {
            each([update.name], Flaw::UnknownReservation, is_there)?;
            update.nodes.iter().try_for_each(|names| nodes(names)).and(users(&update.users))
        }
        Action::DeleteReservation(name) => each([*name], Flaw::UnknownReservation, is_there),
        Action::SetLimits(update) => {
            each(update.qos, Flaw::UnknownQos, |name| cluster.find_qos(name).is_some())?;
            each(update.account, Flaw::UnknownAccount, |name| cluster.find_account(name).is_some())
        }
        _ => Ok(()),
    }
}

fn partitions(world: &World, names: &[Name]) -> Checked {
    each(names.iter().copied(), Flaw::UnknownPartition, |name| {
        world.partitions.contains_key(&name) || world.cluster.find_partition(name).is_some()
    })
}

fn licenses<'a>(world: &World, names: impl Iterator<Item = &'a Name>) -> Checked {
    each(names.copied(), Flaw::UnknownLicense, |name| world.cluster.licenses.contains_key(&name))
}

/// A cluster without accounts checks none.
fn association(world: &World, user: Name, account: Option<Name>, qos: &[Name]) -> Checked {
    let cluster = &world.cluster;
    if account.is_none() && qos.is_empty() || !cluster.has_accounts() {
        return Ok(());
    }
    each(qos.iter().copied(), Flaw::UnknownQos, |name| cluster.find_qos(name).is_some())?;
    each(account, Flaw::UnknownAccount, |name| cluster.find_account(name).is_some())?;
    each(account, Flaw::ForeignAccount, |name| {
        cluster.find_account(name).is_some_and(|own| own.users.contains(&user))
    })
}

fn of_request(world: &World, request: &Request) -> Checked {
    let user = request.user.or(world.cluster.users.first().copied()).unwrap_or_default();
    partitions(world, &request.partition)?;
    licenses(world, request.licenses.keys())?;
    association(world, user, request.account, &request.qos)?;
    each(request.reservation, Flaw::UnknownReservation, |name| world.reservation(name).is_some())?;
    each(request.reservation, Flaw::ForeignReservation, |name| {
        world.reservation(name).is_some_and(|view| view.users.contains(&user))
    })
}

/// A job that is over has no use for new terms, so nothing need check them.
fn of_update(world: &World, update: &JobUpdate) -> Checked {
    let Some(job) = world.job(update.job).filter(|job| world.live.contains(&job.id)) else { return Ok(()) };
    partitions(world, &update.partition)?;
    let is_new = |name: &Name| job.is(JobState::Pending) && !job.terms().partitions.contains(name);
    let takes_jobs =
        |name| world.partitions.get(&name).is_none_or(|view| view.state != PartitionState::Drain);
    each(
        update.partition.iter().copied().filter(|name| update.partition.len() == 1 && is_new(name)),
        Flaw::DrainedPartition,
        takes_jobs,
    )?;
    licenses(world, update.licenses.iter().flat_map(|counts| counts.keys()))?;
    association(world, job.terms().user, update.account, update.qos.as_slice())
}
