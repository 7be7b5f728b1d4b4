//! What was done to the cluster, and what the controller said, in the order of time.

use schedcheck_models::{Action, Complaint, JobState, JobUpdate, Name, ReservationView, Seconds};
use schedcheck_slurm::records::Update;

use super::dates::SLACK;
use super::records::{Entry, Job, Note, Records};

/// While the database is away, the controller says so at least this often.
const BETWEEN_LOSSES: Seconds = Seconds::minutes(11);

#[derive(Debug, Clone)]
pub(super) enum Deed {
    Act(Action),
    /// With the catalogue's word for it, if it has one.
    PartitionUpdated(Option<&'static str>),
    Reserved(Box<ReservationView>),
    Unreserved(Name),
    Complaint(Box<Complaint>),
    Fatal {
        kind: String,
        text: String,
    },
}

/// Of the controller, its nodes and its reservations.
pub(super) fn of_cluster(records: &Records) -> Vec<(Seconds, Deed)> {
    let (mut deeds, mut has_stopped) = (Vec::new(), false);
    let mut losses = records
        .entries
        .iter()
        .filter(|(_, own)| *own == Entry::DatabaseLost)
        .map(|(time, _)| *time)
        .peekable();
    let began = records.log_parts.iter().map(|own| own.start).min();
    let (mut is_away, mut stopped) = (false, Seconds::ZERO);
    for &(time, ref entry) in &records.entries {
        let one = |node: &Name| [*node].into_iter().collect();
        let deed = match entry {
            Entry::Stopping => {
                (has_stopped, stopped) = (true, time);
                continue;
            }
            // Nothing is known of the time before the log.
            Entry::Started if began.is_some_and(|own| time <= own + Seconds(1)) => continue,
            Entry::Started => {
                // A controller that goes on after saving its state has not stopped.
                let lived_on = records.entries.iter().any(|(own, entry)| {
                    (stopped + SLACK..time - Seconds(1)).contains(own) && *entry != Entry::DatabaseLost
                });
                Deed::Act(if std::mem::take(&mut has_stopped) && !lived_on {
                    Action::Restart
                } else {
                    Action::Crash
                })
            }
            Entry::DatabaseLost => {
                losses.next();
                if !std::mem::replace(&mut is_away, true) {
                    deeds.push((time, Deed::Act(Action::StopDatabase)));
                }
                if losses.peek().is_none_or(|&next| next > time + BETWEEN_LOSSES) {
                    is_away = false;
                    deeds.push((time + Seconds(1), Deed::Act(Action::StartDatabase)));
                }
                continue;
            }
            Entry::Reconfigured => Deed::Act(Action::Reconfigure),
            Entry::Out { nodes, is_down: true } => Deed::Act(Action::Down(nodes.clone())),
            Entry::Out { nodes, is_down: false } => Deed::Act(Action::Drain(nodes.clone())),
            Entry::Back { node, .. } => Deed::Act(Action::ResumeNode(one(node))),
            Entry::NodeRemoved(node) => Deed::Act(Action::RemoveNodes(one(node))),
            Entry::PartitionRemoved(name) => Deed::Act(Action::RemovePartition(*name)),
            Entry::PartitionUpdated(word) => Deed::PartitionUpdated(*word),
            Entry::Reserved(view) => Deed::Reserved(view.clone()),
            Entry::Unreserved(name) => Deed::Unreserved(*name),
            Entry::Complaint(complaint) => Deed::Complaint(complaint.clone()),
            Entry::Fatal { kind, text } => Deed::Fatal { kind: kind.clone(), text: text.clone() },
        };
        deeds.push((time, deed));
    }
    deeds
}

/// The times at which a person requeued the job. Slurm logs any requeue only once the epilogs have ended.
fn requeues(job: &Job) -> Vec<Seconds> {
    let times =
        |wanted: Note| job.notes.iter().filter(move |(_, note)| *note == wanted).map(|(time, _)| *time);
    let is_taken = |time: Seconds| times(Note::Taken).any(|own| own.0.abs_diff(time.0) <= SLACK.0);
    let recorded =
        job.rows.iter().filter(|row| row.state == Some(JobState::Pending)).filter_map(|row| row.end);
    let mut all = Vec::from_iter(recorded);
    let mut last = Seconds::ZERO;
    for time in times(Note::Requeued) {
        if !all.iter().copied().chain(times(Note::Taken)).any(|own| last < own && own <= time) {
            all.push(time);
        }
        last = time;
    }
    all.retain(|&time| !is_taken(time));
    all
}

pub(super) fn of_job(job: &Job) -> impl Iterator<Item = (Seconds, Deed)> {
    let name = job.name;
    let updated = job.updates().map(move |(time, update)| {
        let new = |limit| Action::Update(Box::new(JobUpdate { job: name, limit, ..JobUpdate::default() }));
        let action = match update {
            Update::Hold => Action::Hold(name),
            Update::Release => Action::Release(name),
            Update::Suspend => Action::Suspend(name),
            Update::Resume => Action::Resume(name),
            Update::Limit(limit) => new(Some(limit)),
            Update::Other => new(None),
        };
        (time, action)
    });
    let requeued = requeues(job).into_iter().map(move |time| (time, Action::Requeue(name.into())));
    requeued.chain(updated).map(|(time, action)| (time, Deed::Act(action)))
}
