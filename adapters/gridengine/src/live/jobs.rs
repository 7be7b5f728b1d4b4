//! The actions on jobs.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;

use schedcheck_models::{JobUpdate, Name, Reply, Request, Requeue, TargetError};
use schedcheck_sandbox::namespaces::{RUN, path};

use super::{Live, Tracked};
use crate::cell::failed;
use crate::names::{HOST, Task};
use crate::read::queues::{self, Queues};
use crate::{Outcome, request};

impl Live {
    fn id(&self, job: Name) -> Task {
        self.tasks.get(&job).map_or(Task::UNKNOWN, |task| task.id)
    }

    fn is_array(&self, Task(number, _): Task) -> bool {
        self.requests.get(&number).is_some_and(|request| request.array.is_some())
    }

    pub(super) fn submit(&mut self, asked: &Request) -> Outcome<Reply> {
        let asked = request::complete(&self.cluster, asked);
        let number = |job| {
            self.requests.iter().find(|(_, own)| own.job == job).map_or(self.id(job).0, |(&own, _)| own)
        };
        let awaited = Vec::from_iter(asked.dependency.iter().map(|on| number(on.job)));
        let mut words = vec!["qsub".to_string()];
        words.extend(request::of_submission(&asked, &awaited));
        words.extend(request::terms(&self.cluster, &asked, false)?);
        words.extend([format!("{RUN}/wait"), "job".into()]);
        let printed = self.cell.run(&words, asked.user.map(|user| self.uid(user)))?;
        if printed.succeeded {
            let number = printed.stdout.split(['.', '\n']).next().and_then(|number| number.parse().ok());
            let number = number.ok_or(TargetError::Adapter(format!("qsub printed `{}`", printed.stdout)))?;
            for name in asked.each_job() {
                let id = Task::of(number, name, asked.array.is_some());
                self.tasks.insert(name, Tracked { id, view: None, is_deleted: false, last_run: None });
            }
            self.requests.insert(number, asked);
        }
        Ok(printed.into())
    }

    pub(super) fn update(&mut self, update: &JobUpdate) -> Outcome<Reply> {
        let Task(number, _) = self.id(update.job);
        let old = self.requests.get(&number).cloned();
        let old = old.unwrap_or_else(|| request::complete(&self.cluster, &Request::default()));
        let new = request::updated(&old, update);
        let mut words = vec!["qalter".to_string(), "-w".into(), "n".into()];
        words.extend(request::terms(&self.cluster, &new, old.nodes != Some(1))?);
        words.push(number.to_string());
        let reply = Reply::from(self.cell.run(&words, None)?);
        if reply.is_accepted() {
            self.requests.insert(number, new);
        }
        Ok(reply)
    }

    pub(super) fn on_task(&mut self, command: &[&str], job: Name) -> Outcome<Reply> {
        let id @ Task(number, task) = self.id(job);
        let word = if self.is_array(id) { format!("{number}.{task}") } else { number.to_string() };
        Ok(self.cell.run(&[command, &[&word]].concat(), None)?.into())
    }

    pub(super) fn cancel(&mut self, job: Name) -> Outcome<Reply> {
        let reply = self.on_task(&["qdel"], job)?;
        self.tasks.entry(job).and_modify(|task| task.is_deleted |= reply.is_accepted());
        Ok(reply)
    }

    /// The job does not start again before the next tick, so the hold comes in time.
    pub(super) fn requeue(&mut self, Requeue { job, hold }: &Requeue) -> Outcome<Reply> {
        match self.on_task(&["qmod", "-rj"], *job)? {
            Reply::Accepted if *hold => self.on_task(&["qhold"], *job),
            reply => Ok(reply),
        }
    }

    /// The names of its pipes at which a script waits for its exit code. Each ends with the script's host.
    pub(super) fn pipes(&self, script: &str, id: Task) -> Vec<String> {
        let task = if self.is_array(id) { id.1.to_string() } else { String::new() };
        let prefix = format!("{script}.{}.{task}@", id.0);
        let all = fs::read_dir(path("waiting")).into_iter().flatten().flatten();
        let names = all.filter_map(|entry| entry.file_name().into_string().ok());
        names.filter(|name| name.starts_with(&prefix) && open_pipe(name).is_ok()).collect()
    }

    fn end_at(&mut self, pipe: &str, code: u8) -> Outcome {
        self.cell.journal.line(&format!("end_script {pipe} {code}"));
        open_pipe(pipe)
            .and_then(|mut pipe| pipe.write_all(format!("{code}\n").as_bytes()))
            .map_err(failed("end a script"))?;
        self.cell.settle()
    }

    pub(super) fn end_script(&mut self, script: &str, job: Name, code: u8) -> Outcome<Reply> {
        match self.pipes(script, self.id(job)).first() {
            Some(pipe) => self.end_at(pipe, code).map(|()| Reply::Accepted),
            None => Ok(Reply::Refused(format!("no {script} of {job} is running"))),
        }
    }

    /// The master does not wait for the epilog of a run that it has requeued, so no later step would end that.
    pub(super) fn end_abandoned_epilogs(&mut self) -> Outcome {
        let of_task = |task: &Tracked| {
            self.pipes("epilog", task.id).into_iter().map({
                let id = task.id;
                move |pipe| (id, pipe)
            })
        };
        let mut pipes = Vec::from_iter(self.tasks.values().flat_map(of_task));
        if pipes.is_empty() {
            return Ok(());
        }
        let listed = Queues::read(&self.read_xml(&queues::COMMAND)?).tasks;
        pipes.retain(|(id, pipe)| {
            let host = pipe.split_once('@').and_then(|(_, host)| HOST.read(host));
            listed.get(id).is_none_or(|task| task.slots.iter().all(|slot| Some(slot.1) != host))
        });
        pipes.iter().try_for_each(|(_, pipe)| self.end_at(pipe, 0))?;
        if pipes.is_empty() { Ok(()) } else { self.cell.come_to_rest() }
    }
}

/// Fails unless a script has it open.
fn open_pipe(name: &str) -> io::Result<File> {
    File::options().write(true).custom_flags(nix::libc::O_NONBLOCK).open(path("waiting").join(name))
}
