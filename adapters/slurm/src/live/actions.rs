//! Does one action to a running cluster.

use nix::sys::signal::Signal;
use schedcheck_models::{
    Action, Array, EndEpilog, Feature, Finish, JobState, Name, NodeState, Reply, Request, TargetError,
};

use super::Live;
use crate::command::{CommandLine, Translator, misread};
use crate::config::{Config, changes};
use crate::files::make_folder;
use crate::machine::Printed;
use crate::names::node_list;
use crate::programs::Daemon;
use crate::read::{Handle, JobId, Shaped};
use crate::scripts::{self, Waiter};
use crate::{Outcome, failed, options};

pub(super) fn refused(cause: impl Into<String>) -> Outcome<Reply> {
    Ok(Reply::Refused(cause.into()))
}

impl Live {
    pub fn apply_in_turn(&mut self, actions: &[Action]) -> Outcome<Vec<Reply>> {
        let apply = |action| {
            let reply = self.apply(action)?;
            self.shown = None;
            self.ask_script(Some(action)).map(|()| reply)
        };
        actions.iter().map(apply).collect()
    }

    /// What comes before any action.
    pub(super) fn admit(&mut self, action: &Action) -> Outcome {
        crate::reproducer::journal::action(action);
        if let Some(cause) = misread(action).map(String::from).or_else(|| self.unsupported(action)) {
            return Err(TargetError::Unsupported(cause));
        }
        options::check_action(action).map_err(TargetError::Unsupported)?;
        self.was_asked_to_reserve |= matches!(action, Action::Reserve(_));
        if action.rebuilds() {
            self.let_nodes_answer()?;
        }
        self.recall_forgotten_jobs(action)
    }

    pub(super) fn apply(&mut self, action: &Action) -> Outcome<Reply> {
        self.admit(action)?;
        match action {
            Action::Event(event) => self.event(event),
            Action::Reconfigure => self.reconfigure(),
            Action::Failover => self.fail_over(),
            Action::Submit(request) => self.submit(request, action),
            Action::Cancel(job) => {
                // A task that is cancelled while it shares a record with others would vanish without a trace.
                if let Some(line) = self.translator().single_out(*job) {
                    self.run(&line, None)?;
                }
                self.command(action)
            }
            Action::Reserve(reservation) => {
                let dialect = self.install.dialect;
                match reservation.flags.iter().find(|flag| dialect.lacks_flags.contains(flag)) {
                    // A refusal would fail every scenario that expects the reservation.
                    Some(flag) => Err(TargetError::Unsupported(format!(
                        "Slurm {} has no `{flag}` reservations",
                        dialect.name()
                    ))),
                    None => self.command(action),
                }
            }
            Action::Finish(finish) => self.finish(finish),
            Action::EndEpilog(end) => self.end_epilog(end),
            Action::EndHealthCheck(end) => self.end_health_check(end),
            Action::Restart => self.restart(Signal::SIGTERM, &[]).map(|()| Reply::Accepted),
            Action::Upgrade => self.upgrade(),
            Action::Crash => {
                self.await_late_save()?;
                self.restart(Signal::SIGKILL, &[])?;
                // Jobs may have been lost, and their numbers will be used again.
                self.ask()?;
                self.hurry_lost_jobs().map(|()| Reply::Accepted)
            }
            Action::Down(_) => {
                let reply = self.command(action)?;
                self.end_epilogs_on_down_nodes().map(|()| reply)
            }
            Action::UpdatePartition(_)
            | Action::RemovePartition(_)
            | Action::AddNodes(_)
            | Action::RemoveNodes(_) => self.change_configuration(action),
            Action::StopDatabase => self.set_database_stopped(true),
            Action::StartDatabase => self.set_database_stopped(false),
            Action::SetLimits(update) => self.set_limits(update, action),
            Action::EndStage(_)
            | Action::CreateBuffer(_)
            | Action::DestroyBuffer(_)
            | Action::SetGranularity(_) => self.tell_datawarp(action),
            Action::BlockError(at)
            | Action::ResumeBlock(at)
            | Action::FreeBlock(at)
            | Action::FailBoot(at) => self.act_on_blocks(action, *at),
            _ => self.command(action),
        }
    }

    /// A job that Slurm has forgotten is named by its old number, unless another job has been given that.
    fn recall_forgotten_jobs(&mut self, action: &Action) -> Outcome {
        let named: Vec<Name> = match action {
            Action::Submit(request) => request.dependency.iter().map(|on| on.job).collect(),
            _ => action.job().into_iter().collect(),
        };
        if named.iter().all(|job| self.jobs.contains_key(job)) {
            return Ok(());
        }
        let in_use = self.show()?.by_number.clone();
        for job in named {
            let plain = self.accepted.get(&job).map(|&number| JobId { number, task: None });
            let of_array = |(array, task)| {
                Some(JobId { number: *self.accepted.get(&Name::new(array))?, task: Some(task) })
            };
            let is_its_own = |id: &JobId| {
                self.accepted.values().filter(|&&number| number == id.number).count() == 1
                    && (id.task.is_some() || !in_use.contains_key(&id.number))
            };
            if let Some(id) = plain.or_else(|| Array::task_of(job).and_then(of_array)).filter(is_its_own) {
                self.jobs.entry(job).or_insert(Handle { id, cpus_each: 1 });
            }
        }
        Ok(())
    }

    fn translator(&self) -> Translator<'_> {
        Translator {
            dialect: self.install.dialect,
            cluster: &self.cluster,
            outset: &self.registry.outset,
            names: &self.names,
            jobs: &self.jobs,
        }
    }

    pub(super) fn run(&mut self, line: &CommandLine, uid: Option<u32>) -> Outcome<Printed> {
        let printed = self.machine.run(self.install.command(line.program).args(&line.words), uid, "")?;
        if printed.lost_contact() {
            return Err(TargetError::Adapter(format!(
                "{} lost contact: {}",
                line.program,
                printed.stderr.trim()
            )));
        }
        Ok(printed)
    }

    /// With the action's options. For `sbatch` they come before the script, and before the job's shape, which so wins.
    pub(super) fn line(&self, action: &Action) -> Result<CommandLine, String> {
        self.overruled(action).map_or(Ok(()), Err)?;
        let mut line = match action {
            Action::UpdateNode(update) => {
                let mut words = vec!["update".into(), format!("NodeName={}", node_list(&update.nodes)?)];
                // Slurm takes no node out of service without a reason.
                let takes_out =
                    |option: &String| ["state=drain", "state=fail"].contains(&&*option.to_lowercase());
                words.extend(update.slurm.iter().any(takes_out).then(|| "Reason=scenario".into()));
                CommandLine { program: "scontrol", words }
            }
            _ => self.translator().translate(action)?,
        };
        let kept = match action {
            Action::Submit(request) => self.translator().shape_options(request).len() + 1,
            _ => 0,
        };
        options::add_to(&mut line.words, action, kept);
        self.site.leave_defaults(action, &mut line.words);
        Ok(line)
    }

    pub(super) fn command(&mut self, action: &Action) -> Outcome<Reply> {
        match self.line(action) {
            Ok(line) => self.run(&line, None).map(|printed| reply(&printed)),
            Err(cause) => refused(cause),
        }
    }

    fn submit(&mut self, request: &Request, action: &Action) -> Outcome<Reply> {
        match self.submission(request, action)? {
            Ok((line, uid)) => {
                self.run(&line, uid).and_then(|printed| self.note_submission(request, &printed))
            }
            Err(cause) => refused(cause),
        }
    }

    /// With the user who gives it.
    pub(super) fn submission(
        &mut self,
        request: &Request,
        action: &Action,
    ) -> Outcome<Result<(CommandLine, Option<u32>), String>> {
        let user = request.user.or(self.cluster.users.first().copied()).unwrap_or_default();
        let Some(&uid) = self.uids.get(&user) else { return Ok(Err(format!("there is no user `{user}`"))) };
        if request.health_check.waits() && !self.cluster.health_check {
            return Ok(Err("the cluster has no health check".into()));
        }
        let script = match self.buffer_script(request)? {
            Ok(script) => script,
            Err(cause) => return Ok(Err(cause.into())),
        };
        make_folder(&scripts::working_folder(request))?;
        Ok(self.line(action).map(|line| (line.with_script(script), Some(uid))))
    }

    pub(super) fn note_submission(&mut self, request: &Request, printed: &Printed) -> Outcome<Reply> {
        if !printed.succeeded {
            return Ok(reply(printed));
        }
        let number = printed
            .stdout
            .trim()
            .parse()
            .map_err(failed(&format!("read `{}` from sbatch", printed.stdout)))?;
        scripts::note_folder(number, request)?;
        self.accepted.insert(request.job, number);
        if request.has_shape() || self.registry.outset.uses(Feature::PartitionMemory) {
            let features = Action::Submit(Box::new(request.clone())).features();
            let has_gpus_per_node = request.gpus_per_node.is_some();
            self.shaped.insert(request.job, Shaped { features, has_gpus_per_node });
        }
        let tasks = request.array.into_iter().flat_map(Array::tasks).map(Some).chain([None]);
        let handles =
            tasks.map(|task| Handle { id: JobId { number, task }, cpus_each: request.cpus.unwrap_or(1) });
        self.jobs.extend(request.job_names().into_iter().zip(handles));
        Ok(Reply::Accepted)
    }

    /// The job's scripts of this kind, if Slurm shows the job in this state.
    fn waiters_of(&mut self, job: Name, state: JobState, script: &str) -> Outcome<Vec<Waiter>> {
        let shown = self.show()?;
        let in_state = shown.observation.jobs.iter().any(|view| view.job == job && view.state == state);
        let is_its_own = |waiter: &Waiter| in_state && shown.by_number.get(&waiter.job_id) == Some(&job);
        Ok(scripts::waiters(script)?.into_iter().filter(is_its_own).collect())
    }

    fn finish(&mut self, finish: &Finish) -> Outcome<Reply> {
        let scripts = self.waiters_of(finish.job, JobState::Running, scripts::JOB)?;
        if !scripts.first().is_some_and(|newest| newest.exit_with(finish.exit)) {
            return refused(format!("no script of `{}` is running", finish.job));
        }
        self.machine.settle().map(|()| Reply::Accepted)
    }

    fn end_epilog(&mut self, end: &EndEpilog) -> Outcome<Reply> {
        let mut epilogs = self.waiters_of(end.job, JobState::Completing, scripts::EPILOG)?;
        let missed = end.nodes.iter().any(|&node| epilogs.iter().all(|epilog| epilog.node != node));
        epilogs.retain(|epilog| end.nodes.is_empty() || end.nodes.contains(&epilog.node));
        if missed || epilogs.iter().filter(|epilog| epilog.exit_with(end.exit)).count() == 0 {
            return refused(format!("no epilog of `{}` waits there", end.job));
        }
        self.machine.settle().map(|()| Reply::Accepted)
    }

    /// A node that fails loses its processes, but our slurmd lives on.
    fn end_epilogs_on_down_nodes(&mut self) -> Outcome {
        if scripts::waiters(scripts::EPILOG)?.is_empty() {
            return Ok(());
        }
        let nodes = self.ask()?.observation.nodes;
        let down: Vec<_> =
            nodes.iter().filter(|node| node.state == NodeState::Down).map(|node| node.node).collect();
        self.end_scripts_on(scripts::EPILOG, &down)
    }

    pub(super) fn end_scripts_on(&mut self, script: &str, nodes: &[Name]) -> Outcome {
        for waiter in scripts::waiters(script)?.iter().filter(|waiter| nodes.contains(&waiter.node)) {
            waiter.exit_with(0);
        }
        self.machine.settle()
    }

    fn change_configuration(&mut self, action: &Action) -> Outcome<Reply> {
        if let Some(unknown) = self.unknown_subject(action) {
            return refused(format!("the configuration has no `{unknown}`"));
        }
        let (cluster, mut registry) = (changes::after(action, &self.cluster), self.registry.clone());
        let is_dynamic = self.mark_dynamic(action, &mut registry)?;
        let config = match Config::new(&cluster, &self.names, &mut registry, self.install.dialect) {
            Ok(config) => config,
            Err(cause) => return refused(cause),
        };
        if let Action::UpdatePartition(_) = action
            && let Reply::Refused(cause) = self.command(action)?
        {
            return refused(cause);
        }
        if let Action::RemoveNodes(nodes) = action
            && is_dynamic
            && let Reply::Refused(cause) = self.delete_dynamic(nodes)?
        {
            return refused(cause);
        }
        self.write_config(&config)?;
        (self.cluster, self.registry) = (cluster, registry);
        if !is_dynamic && matches!(action, Action::AddNodes(_) | Action::RemoveNodes(_)) {
            // Such a change needs every controller restarted. The next failover starts this one.
            self.machine.stop(&Daemon::Backup, Signal::SIGKILL)?;
        }
        match action {
            Action::RemovePartition(_) => return self.apply(&Action::Reconfigure),
            Action::AddNodes(group) if is_dynamic => self.start_nodes(&group.names)?,
            Action::RemoveNodes(_) if is_dynamic => {}
            Action::AddNodes(group) => self.restart(Signal::SIGTERM, &group.names)?,
            Action::RemoveNodes(nodes) => self.remove_nodes(nodes)?,
            _ => {}
        }
        Ok(Reply::Accepted)
    }

    fn unknown_subject(&self, action: &Action) -> Option<Name> {
        match action {
            Action::RemovePartition(name) => self.cluster.find_partition(*name).is_none().then_some(*name),
            Action::RemoveNodes(nodes) => {
                nodes.iter().copied().find(|&node| self.cluster.node_names().all(|known| known != node))
            }
            _ => None,
        }
    }

    fn remove_nodes(&mut self, nodes: &[Name]) -> Outcome {
        self.machine.stop(&Daemon::Controller, Signal::SIGTERM)?;
        for node in nodes {
            self.scrap(*node)?;
        }
        self.end_scripts_on(scripts::EPILOG, nodes)?;
        self.start_controller(&[])
    }
}

pub(super) fn reply(printed: &Printed) -> Reply {
    // These tell of a refusal and exit with 0, the second only in old releases.
    let is_refused =
        ["scancel: error:", "delete_reservation "].iter().any(|sign| printed.stderr.contains(sign));
    if printed.succeeded && !is_refused {
        return Reply::Accepted;
    }
    let lines = printed.stderr.lines().chain(printed.stdout.lines()).map(str::trim);
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with("scancel: Terminating"));
    Reply::Refused(lines.take(4).collect::<Vec<_>>().join("; "))
}
