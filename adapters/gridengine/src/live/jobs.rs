//! The actions on jobs.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;

use schedcheck_models::{JobUpdate, Name, Reply, Request, Requeue, TargetError};
use schedcheck_sandbox::namespaces::{RUN, path};

use super::{Live, Tracked};
use crate::cell::failed;
use crate::names::Task;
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

    fn pipe_name(&self, script: &str, id: Task) -> String {
        format!("{script}.{}.{}", id.0, if self.is_array(id) { id.1.to_string() } else { String::new() })
    }

    /// Absent unless the script waits for its exit code.
    pub(super) fn pipe(&self, script: &str, id: Task) -> Option<File> {
        let pipe = path("waiting").join(self.pipe_name(script, id));
        File::options().write(true).custom_flags(nix::libc::O_NONBLOCK).open(pipe).ok()
    }

    pub(super) fn end_script(&mut self, script: &str, job: Name, code: u8) -> Outcome<Reply> {
        let Some(mut pipe) = self.pipe(script, self.id(job)) else {
            return Ok(Reply::Refused(format!("no {script} of {job} is running")));
        };
        self.cell.journal.line(&format!("end_script {} {code}", self.pipe_name(script, self.id(job))));
        pipe.write_all(format!("{code}\n").as_bytes()).map_err(failed("end a script"))?;
        self.cell.settle()?;
        Ok(Reply::Accepted)
    }
}
