//! The messages of slurmctld and slurmdbd that tell of the history, at Slurm's default level of logging.

use memchr::memmem::Finder;
use schedcheck_models::Seconds;

use super::words::SIGNS;

/// `7`, the task `5_1` or the component `5+1`. An array's waiting tasks go by the array's number.
pub type JobRef<'a> = &'a str;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Update {
    Hold,
    Release,
    Suspend,
    Resume,
    Limit(Seconds),
    Other,
}

#[derive(Debug, PartialEq)]
pub enum Message<'a> {
    Started {
        is_controller: bool,
        version: &'a str,
    },
    Serving,
    /// It is of slurmd.
    OfNode,
    Stopping,
    Reconfigured,
    DatabaseLost,
    Fatal(&'a str),
    /// It may tell of a counter that went wrong.
    Complaint {
        job: Option<JobRef<'a>>,
    },
    /// The hour that begins then has more CPU-seconds in use than it has at all.
    Overfull {
        start: &'a str,
        used: u64,
        reported: u64,
    },
    Submitted {
        job: JobRef<'a>,
        priority: Option<u64>,
    },
    Run {
        job: JobRef<'a>,
        nodes: &'a str,
        partition: Option<&'a str>,
    },
    /// The controller has ended the run by itself, or seen its script end.
    Ended(JobRef<'a>),
    /// The job is back in the queue, by a command unless its run has been `Taken`.
    Requeued(JobRef<'a>),
    /// A failure or a preemption has ended the run.
    Taken(JobRef<'a>),
    Updated(JobRef<'a>, Update),
    Out {
        nodes: &'a str,
        is_down: bool,
    },
    /// Unless it `is_resumed`, the node only answers again, and stays drained if it was.
    Back {
        node: &'a str,
        is_resumed: bool,
    },
    NodeRemoved(&'a str),
    /// With the catalogue's word for the option, if it has one.
    PartitionUpdated(Option<&'static str>),
    PartitionRemoved(&'a str),
    Reserved {
        name: &'a str,
        nodes: &'a str,
        users: &'a str,
        start: &'a str,
        end: &'a str,
    },
    Unreserved(&'a str),
}

/// It is given the whole message, and what follows the phrase.
type Read = for<'a> fn(&'a str, &'a str) -> Option<Message<'a>>;

fn first_word(text: &str) -> Option<&str> {
    text.split_whitespace().next()
}

fn after<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    text.split_once(key).map(|(_, rest)| rest.split(' ').next().unwrap_or_default())
}

/// From `7`, `5_1(7)` or `5_*` at the start of the text.
fn id(text: &str) -> Option<JobRef<'_>> {
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '_' && c != '+').unwrap_or(text.len());
    Some(text[..end].trim_end_matches(['_', '+'])).filter(|id| id.starts_with(|c: char| c.is_ascii_digit()))
}

fn job(text: &str) -> Option<JobRef<'_>> {
    ["JobId=", "JobID=", "job_id ", "job "].iter().find_map(|key| id(text.split_once(key)?.1))
}

fn updated(text: &str, update: Update) -> Option<Message<'_>> {
    Some(Message::Updated(job(text)?, update))
}

/// A command that failed has an error in the place of the time that it took.
fn suspension(rest: &str, update: Update) -> Option<Message<'_>> {
    Some(Message::Updated(id(rest).or(job(rest))?, update)).filter(|_| rest.contains(" usec="))
}

fn node_state<'a>(text: &'a str, rest: &'a str) -> Option<Message<'a>> {
    let (node, state) = (after(text, ": node ")?, first_word(rest)?);
    match super::is_down(state) {
        Some(is_down) => Some(Message::Out { nodes: node, is_down }),
        None => ["IDLE", "ALLOC", "MIXED", "COMPLETING"]
            .iter()
            .any(|word| state.starts_with(word))
            .then_some(Message::Back { node, is_resumed: true }),
    }
}

fn reserved<'a>(text: &'a str, rest: &'a str) -> Option<Message<'a>> {
    let (nodes, users) = (after(text, " nodes=")?, after(text, " users=").unwrap_or_default());
    Some(Message::Reserved {
        name: first_word(rest)?,
        nodes,
        users,
        start: after(text, " start=")?,
        end: after(text, " end=")?,
    })
}

/// `(1+2+0)(3) > 2 for cluster a(8) from START - END tres 1`, where the first resource is the CPUs.
fn overfull<'a>(text: &'a str, rest: &'a str) -> Option<Message<'a>> {
    let (sum, rest) =
        rest.split_once(" > ").filter(|_| after(text, " tres ").is_none_or(|own| own == "1"))?;
    let used = sum.rsplit('(').next()?.trim_end_matches(')').parse().ok()?;
    Some(Message::Overfull { start: after(text, " from ")?, used, reported: first_word(rest)?.parse().ok()? })
}

/// A program may put its name before the level.
fn is_level(start: &str) -> bool {
    ["fatal: ", "slurmctld: fatal: ", "slurmdbd: fatal: "].contains(&start)
}

/// What follows these is as a person typed it.
const QUOTING: [&str; 7] = [
    " reason set to",
    "nvalid partition specified",
    "nvalid qos",
    "nvalid account",
    "setting name",
    "comment to ",
    "setting comment",
];

/// The first whose phrase is in a message reads it. The commonest come first.
#[rustfmt::skip]
const PHRASES: &[(&str, Read)] = &[
    ("job_complete: Job", |text, _| Some(Message::Ended(job(text)?)).filter(|_| text.ends_with(" done"))),
    ("_submit_batch_job", |text, _| Some(Message::Submitted { job: job(text)?, priority: after(text, "InitPrio=").and_then(|own| own.parse().ok()) })),
    ("Allocate Job", |text, _| Some(Message::Run { job: job(text)?, nodes: after(text, "NodeList=")?, partition: after(text, "Partition=") })),
    (": Started Job", |text, _| Some(Message::Run { job: job(text)?, nodes: after(text, " on ")?, partition: after(text, " in ") })),
    ("_allocate_resources Job", |text, _| Some(Message::Run { job: job(text)?, nodes: after(text, "NodeList=").filter(|own| *own != "(null)")?, partition: None })),
    ("Time limit exhausted", |text, _| job(text).map(Message::Ended)),
    ("Requeuing Job", |text, _| job(text).map(Message::Requeued)),
    (" due to failure of node", |text, _| job(text).map(Message::Taken)),
    (" due to node failure", |text, _| job(text).map(Message::Taken)),
    (" on failed node", |text, _| job(text).map(Message::Taken)),
    ("preempted Job", |text, _| job(text).map(Message::Taken).filter(|_| text.contains("requeued") || text.contains("killed"))),
    ("release hold on ", |text, _| updated(text, Update::Release)),
    (" hold on ", |text, _| updated(text, Update::Hold)),
    ("setting time_limit to ", |text, rest| updated(text, Update::Limit(Seconds::minutes(first_word(rest)?.parse::<u32>().ok()?.into())))),
    // It is part of a hold.
    ("set priority to 0 ", |_, _| None),
    ("update_job: set", |text, _| updated(text, Update::Other)),
    ("update_job: chang", |text, _| updated(text, Update::Other)),
    ("_suspend(suspend) for ", |_, rest| suspension(rest, Update::Suspend)),
    ("_suspend(resume) for ", |_, rest| suspension(rest, Update::Resume)),
    (" state set to ", node_state),
    (" returned to service", |text, _| Some(Message::Back { node: after(text, "node ")?, is_resumed: false })),
    (" not responding", |text, _| Some(Message::Out { nodes: after(text, "Nodes ")?, is_down: true }).filter(|_| text.contains("DOWN"))),
    ("Setting node ", |text, rest| Some(Message::Out { nodes: first_word(rest)?, is_down: super::is_down(after(text, "state to ")?)? })),
    (" has vanished from configuration", |text, _| after(text, "Node ").map(Message::NodeRemoved)),
    ("update_part: changing partition QOS", |_, _| Some(Message::PartitionUpdated(Some("option qos elsewhere")))),
    ("update_part: setting exclusive_user", |_, _| Some(Message::PartitionUpdated(Some("option exclusiveuser elsewhere")))),
    ("update_part: ", |_, _| Some(Message::PartitionUpdated(None))),
    ("Invalid partition (", |_, rest| rest.split(')').next().map(Message::PartitionRemoved)),
    ("Created reservation=", reserved),
    ("Updated reservation=", reserved),
    ("delete_reservation complete for ", |_, rest| first_word(rest).map(Message::Unreserved)),
    ("slurmctld version ", |_, rest| first_word(rest).map(|version| Message::Started { is_controller: true, version })),
    ("slurmdbd version ", |_, rest| first_word(rest).map(|version| Message::Started { is_controller: false, version })),
    ("Running as primary controller", |_, _| Some(Message::Serving)),
    ("slurmd version ", |_, _| Some(Message::OfNode)),
    ("Launching batch job ", |_, _| Some(Message::OfNode)),
    ("Terminate signal", |_, _| Some(Message::Stopping)),
    ("Saving all slurm state", |_, _| Some(Message::Stopping)),
    ("Relinquishing control", |_, _| Some(Message::Stopping)),
    ("Reconfigure signal", |_, _| Some(Message::Reconfigured)),
    ("Reconfiguration Request", |_, _| Some(Message::Reconfigured)),
    ("Sending PersistInit msg", |_, _| Some(Message::DatabaseLost)),
    ("failed to open persistent connection", |_, _| Some(Message::DatabaseLost)),
    ("Sending DbdInit msg", |_, _| Some(Message::DatabaseLost)),
    ("fatal: ", |text, rest| Some(Message::Fatal(rest)).filter(|_| is_level(&text[..text.len() - rest.len()]))),
    ("We have more time than is possible", overfull),
    ("We have more allocated time than is possible", |text, rest| {
        let (used, rest) = rest.trim_start_matches([' ', '(']).split_once(" > ").filter(|_| after(text, " tres ").is_none_or(|own| own == "1"))?;
        Some(Message::Overfull { start: after(text, " from ")?, used: used.parse().ok()?, reported: rest.split(')').next()?.parse().ok()? })
    }),
];

/// Reads one message after another.
pub struct Messages {
    signs: Vec<Finder<'static>>,
    phrases: Vec<Finder<'static>>,
}

impl Default for Messages {
    fn default() -> Messages {
        let phrases = PHRASES.iter().map(|(phrase, _)| Finder::new(*phrase)).collect();
        Messages { signs: SIGNS.iter().map(|sign| Finder::new(*sign)).collect(), phrases }
    }
}

impl Messages {
    /// `text` is a line without its date.
    pub fn read<'a>(&self, text: &'a str) -> Option<Message<'a>> {
        let message = self.read_any(text)?;
        // The commonest quote nothing.
        let is_plain = matches!(message, Message::Ended(_) | Message::Submitted { .. } | Message::Run { .. })
            && !text.starts_with("update_");
        (is_plain || !QUOTING.iter().any(|phrase| text.contains(phrase))).then_some(message)
    }

    fn read_any<'a>(&self, text: &'a str) -> Option<Message<'a>> {
        let bytes = text.as_bytes();
        if self.signs.iter().any(|sign| sign.find(bytes).is_some()) {
            return Some(Message::Complaint { job: job(text) });
        } else if text.starts_with("debug") {
            return None;
        }
        let mut found = self.phrases.iter().zip(PHRASES);
        let (at, (phrase, read)) = found.find_map(|(finder, row)| Some((finder.find(bytes)?, row)))?;
        read(text, &text[at + phrase.len()..])
    }
}

#[cfg(test)]
mod tests {
    use super::Message::{Back, Complaint, Ended, Out, Overfull, Run, Updated};
    use super::*;

    #[test]
    fn messages_of_old_and_new_releases_are_read() {
        let run = |job, partition| Some(Run { job, nodes: "n[1-2]", partition });
        let hour = |start| Some(Overfull { start, used: 9, reported: 8 });
        for (text, meaning) in [
            ("sched: Allocate JobID=2 NodeList=n[1-2] #CPUs=8", run("2", None)),
            ("sched: Allocate JobId=5_1(7) NodeList=n[1-2] #CPUs=8 Partition=p", run("5_1", Some("p"))),
            ("sched/backfill: _start_job: Started JobId=5+1(6) in p on n[1-2]", run("5+1", Some("p"))),
            ("sched: _slurm_rpc_allocate_resources JobId=3 NodeList=(null) usec=1", None),
            ("_job_complete: JobId=3 done", Some(Ended("3"))),
            ("_job_complete: JobId=3 WTERMSIG 15", None),
            (
                "sched: _release_job_rec: release hold on JobId=5_* by uid 0",
                Some(Updated("5", Update::Release)),
            ),
            ("_slurm_rpc_suspend(resume) for 4 usec=7", Some(Updated("4", Update::Resume))),
            ("_slurm_rpc_suspend(resume) for 4 Job is not suspended", None),
            ("update_node: node n1 state set to DRAINING", Some(Out { nodes: "n1", is_down: false })),
            ("update_node: node n1 state set to IDLE", Some(Back { node: "n1", is_resumed: true })),
            (
                "error: Nodes n[1-2] not responding, setting DOWN",
                Some(Out { nodes: "n[1-2]", is_down: true }),
            ),
            ("error: Nodes n[1-2] not responding", None),
            ("update_node: node n1 reason set to: fatal: fan underflow", None),
            ("error: non-fatal: retrying", None),
            ("debug2: f: job 7: grp_used_tres(cpu) underflow", Some(Complaint { job: Some("7") })),
            (
                "error: We have more time than is possible (5+4+0)(9) > 8 for cluster a(1) from T - U tres 1",
                hour("T"),
            ),
            (
                "error: We have more time than is possible (5+4+0)(9) > 8 for cluster a(1) from T - U tres 2",
                None,
            ),
            (
                "error: We have more allocated time than is possible (9 > 8) for cluster a(1) from T - U",
                hour("T"),
            ),
        ] {
            assert_eq!(Messages::default().read(text), meaning, "{text}");
        }
    }
}
