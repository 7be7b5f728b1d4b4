//! The logs of slurmctld and slurmdbd. Only the messages that tell of the history are kept.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use schedcheck_models::{
    Complaint, InputError, Name, NameSet, NodeSetView, Period, ReservationView, Seconds,
};
use schedcheck_slurm::records::{JobRef, Message, Messages, complaint_kind, gist};

use super::table::time;
use super::{Progress, each_line};
use crate::postmortem::records::{Entry, Note, Overfull, Records};
use crate::trace::lines::flaw;
use crate::trace::sacct::record::{NodeLists, name_of};

/// Of each kind of complaint. The others are only counted.
const MOST_COMPLAINTS: u64 = 100;
const DATE_BYTES: usize = "2024-01-31T13:00:00".len();

/// The date without its fraction and zone, what stands before the message, and that. syslog puts a host and a program there.
fn parts(line: &str) -> Option<(&str, Option<&str>, &str)> {
    let line = line.trim_start_matches([' ', '"']);
    let (date, rest) = line.strip_prefix('[').unwrap_or(line).split_at_checked(DATE_BYTES)?;
    let is_date = matches!(
        date.as_bytes(),
        [b'1' | b'2', _, _, _, b'-', _, _, b'-', _, _, b'T' | b' ', _, _, b':', _, _, b':', _, _]
    );
    let is_syslog = !line.starts_with('[');
    let (sender, text) = rest.split_once(if is_syslog { ": " } else { "] " })?;
    is_date.then_some((date, is_syslog.then_some(sender), text.trim_end()))
}

struct Reader<'a> {
    records: &'a mut Records,
    lists: &'a mut NodeLists,
    /// In lower case, as the database has them.
    names: HashSet<String>,
    is_of_controller: bool,
}

impl Reader<'_> {
    fn find(&self, id: JobRef) -> Option<usize> {
        let of_number = || self.records.numbers.get(&id.parse().ok()?).copied();
        of_number().or_else(|| self.records.find(Name::new(&format!("j{id}"))))
    }

    fn note(&mut self, id: JobRef, time: Seconds, note: Note) -> Option<()> {
        let place = self.find(id).unwrap_or_else(|| self.records.place_of(Name::new(&format!("j{id}"))));
        self.records.jobs[place].notes.push((time, note));
        Some(())
    }

    fn complaint(&mut self, job: Option<JobRef>, text: &str) -> Option<Entry> {
        let kind = complaint_kind(text, &|word| self.names.contains(&word.to_ascii_lowercase()))?;
        let count = self.records.complaints.entry(kind.clone()).or_default();
        *count += 1;
        (*count <= MOST_COMPLAINTS).then(|| {
            let job = job.and_then(|id| self.find(id)).map(|place| self.records.jobs[place].name);
            let word = text.split_once(" node ").and_then(|(_, rest)| rest.split([' ', ':', ',']).next());
            let node = word
                .filter(|word| word.contains(|c: char| c.is_ascii_digit()))
                .and_then(|word| word.parse().ok());
            Entry::Complaint(Box::new(Complaint { kind, text: text.into(), job, node }))
        })
    }

    /// A log is not refused for a message that is cut short or garbled.
    fn take(&mut self, now: Seconds, message: Message, text: &str) -> Option<()> {
        let mut note = |id, note| self.note(id, now, note);
        let entry = match message {
            Message::Submitted { job, priority } => {
                return note(job, Note::Submitted(priority.and_then(|own| own.try_into().ok())));
            }
            Message::Ended(job) => return note(job, Note::Ended),
            Message::Taken(job) => return note(job, Note::Taken),
            Message::Requeued(job) => return note(job, Note::Requeued),
            Message::Updated(job, update) => return note(job, Note::Updated(update)),
            Message::Run { job, nodes, partition } => {
                let run = Note::Run(self.lists.get(nodes).ok()?, name_of(partition.unwrap_or_default()));
                return self.note(job, now, run);
            }
            Message::Overfull { start, used, reported } => {
                self.is_of_controller = false;
                self.records
                    .overfull
                    .insert(time(start).ok()?, Overfull { used, reported, text: text.into() });
                return None;
            }
            Message::Started { is_controller, version } => {
                self.is_of_controller = is_controller;
                is_controller.then(|| self.records.note_version(now, version))?;
                Entry::Started
            }
            Message::Fatal(words) => {
                let daemon = if self.is_of_controller { "slurmctld" } else { "slurmdbd" };
                let gist = gist(words, &|word| self.names.contains(&word.to_ascii_lowercase()));
                Entry::Fatal { kind: format!("{daemon} exited: {gist}"), text: text.into() }
            }
            Message::Complaint { job } => self.complaint(job, text)?,
            _ if !self.is_of_controller => return None,
            Message::Serving | Message::OfNode => return None,
            Message::Stopping => Entry::Stopping,
            Message::Reconfigured => Entry::Reconfigured,
            Message::DatabaseLost => Entry::DatabaseLost,
            Message::Out { nodes, is_down } => Entry::Out { nodes: self.lists.get(nodes).ok()?, is_down },
            Message::Back { node, is_resumed } => Entry::Back { node: node.parse().ok()?, is_resumed },
            Message::NodeRemoved(node) => Entry::NodeRemoved(node.parse().ok()?),
            Message::PartitionUpdated(option) => Entry::PartitionUpdated(option),
            Message::PartitionRemoved(name) => Entry::PartitionRemoved(name.parse().ok()?),
            Message::Unreserved(name) => Entry::Unreserved(name.parse().ok()?),
            Message::Reserved { name, nodes, users, start, end } => {
                Entry::Reserved(Box::new(ReservationView {
                    reservation: name.parse().ok()?,
                    nodes: NodeSetView { names: self.lists.get(nodes).ok()?, ..NodeSetView::default() },
                    start: time(start).ok()?,
                    end: time(end).ok()?,
                    users: users.split(',').filter(|own| !own.is_empty()).map(Name::new).collect(),
                    flags: Vec::new(),
                }))
            }
        };
        self.records.entries.push((now, entry));
        Some(())
    }

    fn read(&mut self, file: &Path, progress: Progress) -> Result<(), InputError> {
        self.is_of_controller =
            !file.file_name().is_some_and(|name| name.to_string_lossy().contains("slurmdbd"));
        let (messages, mut first, mut has_text, mut has_dates) = (Messages::default(), None, false, false);
        let (mut last_date, mut now, mut is_telling) = (String::new(), Seconds::ZERO, false);
        each_line(file, progress, |number, bytes| {
            let line = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into);
            has_text = has_text || !line.trim().is_empty();
            let Some((date, sender, text)) = parts(&line) else { return Ok(true) };
            has_dates = true;
            if let Some(sender) = sender {
                self.is_of_controller = sender.contains("slurmctld");
                if !self.is_of_controller && !sender.contains("slurmdbd") {
                    return Ok(true);
                }
            }
            if date != last_date {
                let Ok(time) = time(date) else { return Ok(true) };
                if first.is_some() && (Seconds::minutes(30)..=Period::HOUR).contains(&(now - time)) {
                    self.records
                        .clock_changes
                        .push(Period { start: time - Period::HOUR, end: now + Period::HOUR });
                }
                last_date.replace_range(.., date);
                (now, first) = (time, first.or(Some(time)));
            }
            self.records.lines += 1;
            let Some(message) = messages.read(text) else { return Ok(true) };
            if message == Message::OfNode {
                return Err(flaw(number, bytes)(
                    "this is the log of a node's slurmd; give that of slurmctld".into(),
                ));
            }
            // A log of errors alone has no word of what was done to the cluster.
            let is_routine = !matches!(message, Message::Fatal(_) | Message::Complaint { .. })
                && !text.starts_with("error");
            self.take(now, message, text);
            is_telling |= is_routine && self.is_of_controller;
            Ok(true)
        })?;
        if has_text && !has_dates {
            let cause = "no line begins with a date such as [2024-01-31T13:00:00; set LogTimeFormat=iso8601, \
                         or run journalctl with -o short-iso";
            return Err(InputError::new(file, cause));
        }
        self.records.log_parts.extend(first.filter(|_| is_telling).map(|start| Period { start, end: now }));
        Ok(())
    }
}

pub(super) fn read(
    files: &[PathBuf],
    mut names: NameSet,
    records: &mut Records,
    lists: &mut NodeLists,
    progress: Progress,
) -> Result<(), InputError> {
    for job in records.jobs.iter().filter(|_| !files.is_empty()) {
        let owners = job.rows.iter().map(|row| row.owner).chain(job.sightings.first().map(|own| own.owner));
        names.extend(owners.flat_map(|own| [own.user, own.account, own.qos, own.partition]));
    }
    let names = names.iter().map(|name| name.as_str().to_ascii_lowercase()).collect();
    let mut reader = Reader { records, lists, names, is_of_controller: true };
    files.iter().try_for_each(|file| reader.read(file, progress))?;
    // Rotated parts may be given in any order.
    records.entries.sort_by_key(|(time, _)| *time);
    records.jobs.iter_mut().for_each(|job| job.notes.sort_by_key(|(time, _)| *time));
    Ok(())
}
