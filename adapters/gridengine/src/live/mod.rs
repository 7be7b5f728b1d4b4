//! One running cluster.

mod boot;
mod jobs;
mod observe;
mod places;
mod quotas;
mod reservations;
mod sheets;

use std::collections::BTreeMap;

use nix::sys::signal::Signal;
use schedcheck_models::{Action, Cluster, JobView, Name, Reply, Request, Seconds, Step, TargetError, write};

use crate::cell::{Cell, Printed};
use crate::names::{EPOCH, Task};
use crate::read::files::Run;
use crate::read::{self, xml};
use crate::{Outcome, config};

/// Grid Engine's clock has 32 bits.
const LAST_TIME: Seconds = Seconds(u32::MAX as u64 - EPOCH - 86_400);

/// The master stops, and each execd may miss one attempt to find the next.
const SECONDS_TO_RESTART: u64 = 50;

type Object = BTreeMap<String, String>;

pub struct Live {
    cell: Cell,
    /// As it is now.
    cluster: Cluster,
    /// What `qconf` offers for a new queue.
    queue_template: String,
    /// By the number of each job, what it was last asked to be.
    requests: BTreeMap<u32, Request>,
    tasks: BTreeMap<Name, Tracked>,
    /// The number of each that has not been seen to end.
    reservations: BTreeMap<Name, u32>,
    /// What `qconf` shows of hosts and queues. It is read again after any command that could change them.
    objects: Option<(Vec<Object>, Vec<Object>)>,
    /// As of the last observation.
    jobs: BTreeMap<u32, read::jobs::Job>,
    /// The bytes of the accounting file that have been read.
    accounted: usize,
}

/// Grid Engine forgets a task as it ends, and counts no requeues.
struct Tracked {
    id: Task,
    /// Its last view.
    view: Option<JobView>,
    is_deleted: bool,
    /// From the accounting file, if that has had one since the task was last seen.
    last_run: Option<Run>,
}

impl From<Printed> for Reply {
    fn from(printed: Printed) -> Reply {
        match printed.succeeded {
            true => Reply::Accepted,
            false => Reply::Refused(Vec::from_iter((printed.stdout + &printed.stderr).lines()).join(" ")),
        }
    }
}

impl Live {
    pub fn step(&mut self, at: Seconds, actions: &[Action]) -> Outcome<Vec<Reply>> {
        if at > LAST_TIME {
            return Err(TargetError::Unsupported("Grid Engine's clock ends in 2106".into()));
        } else if at.0 + EPOCH > self.cell.now() {
            self.cell.journal.line(&format!("wait_until {}", at.0));
            self.cell.go_to(at.0 + EPOCH)?;
        }
        let mut replies = Vec::new();
        for action in actions {
            replies.push(self.apply(action)?);
            let is_brief = |limit| limit < Seconds::minutes(1);
            if matches!(action, Action::Submit(request) if actions.len() > 1 || request.limit.is_some_and(is_brief))
            {
                self.note_new_tasks()?;
            }
        }
        self.cell.journal.line("pause");
        self.cell.come_to_rest()?;
        if actions
            .iter()
            .any(|action| matches!(action, Action::Requeue(_) | Action::Down(_) | Action::RemoveNodes(_)))
        {
            self.end_abandoned_epilogs()?;
        }
        Ok(replies)
    }

    fn apply(&mut self, action: &Action) -> Outcome<Reply> {
        self.cell.journal.say(&write::step_line(&Step::Do(action.clone())));
        match action {
            Action::Submit(request) => self.submit(request),
            Action::Update(update) => self.update(update),
            Action::Cancel(job) => self.cancel(*job),
            Action::Finish(finish) => self.end_script("job", finish.job, finish.exit),
            Action::EndEpilog(end) => self.end_script("epilog", end.job, end.exit),
            Action::Hold(job) => self.on_task(&["qhold"], *job),
            Action::Release(job) => self.on_task(&["qrls"], *job),
            Action::Requeue(requeue) => self.requeue(requeue),
            Action::Suspend(job) => self.on_task(&["qmod", "-sj"], *job),
            Action::Resume(job) => self.on_task(&["qmod", "-usj"], *job),
            Action::Down(nodes) => self.down(nodes),
            Action::Drain(nodes) => self.on_hosts("-d", nodes),
            Action::ResumeNode(nodes) => self.resume_nodes(nodes),
            Action::Reconfigure => self.reconfigure(&[]),
            Action::Restart => self.restart(Signal::SIGTERM),
            Action::Crash => self.restart(Signal::SIGKILL),
            Action::AddNodes(group) => self.add_nodes(group),
            Action::RemoveNodes(nodes) => self.remove_nodes(nodes),
            Action::UpdatePartition(update) => self.update_partition(update),
            Action::Reserve(reservation) => self.reserve(reservation),
            Action::DeleteReservation(name) => self.delete_reservation(*name),
            Action::SetLimits(update) => self.set_limits(update),
            other => Err(TargetError::Adapter(format!(
                "it was sent `{}`, which it does not declare",
                other.verb()
            ))),
        }
    }

    /// Grid Engine reads no file again by itself, so it is given its configuration once more, with these changes.
    fn reconfigure(&mut self, changes: &[(&str, &str)]) -> Outcome<Reply> {
        let shown = self.read(&["qconf", "-sconf"])?;
        self.configure("-Mconf", "global", &config::amend(&shown, changes))
    }

    /// A new master knows no host, and would requeue the jobs of any that took a second to find it.
    fn restart(&mut self, signal: Signal) -> Outcome<Reply> {
        insist(self.reconfigure(&[(config::RESCHEDULING.0, "00:00:00")])?)?;
        let until = self.cell.now() + SECONDS_TO_RESTART;
        self.cell.restart_master(signal)?;
        self.start_scheduling(until)?;
        insist(self.reconfigure(&[config::RESCHEDULING])?)?;
        Ok(Reply::Accepted)
    }

    /// Gives `qconf` an object in a file of this name.
    fn configure(&mut self, option: &str, file: &str, text: &str) -> Outcome<Reply> {
        self.objects = None;
        self.cell.write(file, text)?;
        Ok(self.cell.run(&["qconf", option, file], None)?.into())
    }

    /// The output of a command that must succeed.
    fn read(&mut self, words: &[&str]) -> Outcome<String> {
        let printed = self.cell.ask(words, None)?;
        match printed.succeeded {
            true => Ok(printed.stdout),
            false => {
                Err(TargetError::Adapter(format!("`{}` failed: {}", words.join(" "), printed.stderr.trim())))
            }
        }
    }

    fn read_xml(&mut self, words: &[&str]) -> Outcome<xml::Element> {
        let unreadable = |cause| TargetError::Adapter(format!("cannot read `{}`: {cause}", words.join(" ")));
        xml::parse(&self.read(words)?).map_err(unreadable)
    }
}

/// For a command that only the adapter's own mistake could make fail.
fn insist(reply: Reply) -> Outcome {
    match reply {
        Reply::Accepted => Ok(()),
        Reply::Refused(why) => {
            Err(TargetError::Adapter(format!("Grid Engine refuses its configuration: {why}")))
        }
    }
}
