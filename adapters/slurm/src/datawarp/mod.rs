//! A DataWarp for Slurm's own burst buffer plugin to talk to.
//!
//! The `dw_wlm_cli` that Slurm runs only leaves its arguments in a file and stops itself. The adapter
//! answers one call each time that the cluster comes to rest, so calls need no lock, come in an order
//! that repeats, and can be held for as long as a scenario likes.

mod calls;
mod functions;
mod show;

use std::collections::BTreeMap;

use schedcheck_back_end::BackEnd;
use schedcheck_models::{
    Action, BackEndEvent, BufferId, BufferRequest, Cluster, EndStage, Name, NameMap, Request, Seconds, Stage,
    StageEnd,
};

use self::calls::{Answer, Caller, PROGRAM};
use super::dialect::BufferDialect;
use super::files::write;
use super::names::Names;
use super::read::Handles;
use super::{Outcome, scripts};
use schedcheck_sandbox::namespaces::RUN;

/// Slurm polls every 30 s, and drops a buffer that it has not seen for 60 s.
pub const LAG: Seconds = Seconds(150);

pub struct DataWarp {
    dialect: BufferDialect,
    back_end: BackEnd,
    uids: NameMap<u32>,
    /// Slurm's word for each pool and each persistent buffer, and the other way round.
    words: NameMap<Name>,
    names: NameMap<Name>,
    /// By the number in the job's script.
    requests: Vec<(Name, BufferRequest)>,
    /// By a job's number: its place in `requests`.
    tokens: BTreeMap<String, usize>,
    /// The token of each job's buffer, and the time at which each buffer was made.
    sessions: BTreeMap<BufferId, (String, u64)>,
    /// The calls that wait for a held stage.
    held: Vec<(Caller, Name, Stage)>,
    /// Those to be given, first first.
    answers: std::collections::VecDeque<(Caller, Answer)>,
}

impl DataWarp {
    /// Absent if the cluster has no pools.
    pub fn install(
        cluster: &Cluster,
        names: &Names,
        uids: &NameMap<u32>,
        dialect: BufferDialect,
    ) -> Outcome<Option<DataWarp>> {
        let Some(first) = cluster.pools.first() else { return Ok(None) };
        calls::install()?;
        // Slurm times its calls by the real clock and the virtual one together, so a time-out would not repeat.
        let BufferDialect { no_timeout, settings, .. } = dialect;
        let timeouts =
            ["StageIn", "StageOut", "Validate", "Other"].map(|kind| format!("{kind}Timeout={no_timeout}\n"));
        let (pool, timeouts) = (names.word(first.name), timeouts.concat());
        write(
            "burst_buffer.conf",
            format!(
                "DefaultPool={pool}\nFlags=EnablePersistent,TeardownFailure\nGetSysState={RUN}/{PROGRAM}\n\
                 {settings}{timeouts}"
            ),
        )?;
        Ok(Some(DataWarp::new(cluster, names, uids, dialect)))
    }

    pub fn new(cluster: &Cluster, names: &Names, uids: &NameMap<u32>, dialect: BufferDialect) -> DataWarp {
        let mut datawarp = DataWarp {
            dialect,
            back_end: BackEnd::new(&cluster.pools),
            uids: uids.clone(),
            words: NameMap::default(),
            names: NameMap::default(),
            requests: Vec::new(),
            tokens: BTreeMap::new(),
            sessions: BTreeMap::new(),
            held: Vec::new(),
            answers: Default::default(),
        };
        for pool in &cluster.pools {
            datawarp.learn(pool.name, names);
        }
        datawarp
    }

    fn learn(&mut self, name: Name, names: &Names) -> Name {
        let word = names.word(name);
        self.words.insert(name, word);
        self.names.insert(word, name);
        word
    }

    /// Writes a job's script with its directives, and gives its path.
    pub fn script(&mut self, request: &Request, buffer: BufferRequest, names: &Names) -> Outcome<String> {
        let mut word = |name: Option<Name>| name.map(|name| self.learn(name, names));
        let pool = word(buffer.pool).map(|pool| format!(" pool={pool}")).unwrap_or_default();
        let space = buffer.size.map(|size| format!("capacity={}{pool}", size.0));
        let directives = [
            space.map(|space| match word(buffer.create) {
                Some(name) => format!("#BB create_persistent name={name} {space}\n"),
                None => format!("#DW jobdw type=scratch access_mode=striped {space}\n"),
            }),
            word(buffer.uses).map(|name| format!("#DW persistentdw name={name}\n")),
            word(buffer.destroy).map(|name| format!("#BB destroy_persistent name={name}\n")),
        ];
        let (directives, number) =
            (directives.into_iter().flatten().collect::<String>(), self.requests.len());
        self.requests.push((request.job, buffer));
        let (file, mark, job) = (format!("datawarp/job-{number}"), functions::REQUEST_MARK, scripts::JOB);
        write(&file, format!("#!/bin/sh\n{directives}{mark}{number}\nexec {RUN}/{job}\n"))?;
        Ok(format!("{RUN}/{file}"))
    }

    /// For when every process is at rest. Returns whether it let one go on.
    pub fn serve(&mut self, now: u64, lives: impl Fn(i32) -> bool) -> Outcome<bool> {
        self.drop_callers(|caller| !lives(caller.pid()));
        if self.answers.is_empty()
            && let Some((caller, call)) = calls::next()?
        {
            // Held calls that this one ends are answered after it.
            if let Some(answer) = self.execute(caller, &call, now)? {
                self.answers.push_front((caller, answer));
            }
        } else if self.answers.is_empty() {
            return Ok(false);
        }
        self.answers.pop_front().map_or(Ok(()), |(caller, answer)| caller.answer(&answer))?;
        Ok(true)
    }

    /// A controller that has stopped waits for no call.
    pub fn hang_up(&mut self) {
        self.held.iter().for_each(|(caller, ..)| caller.kill());
        self.drop_callers(|_| true);
    }

    fn drop_callers(&mut self, is_gone: impl Fn(Caller) -> bool) {
        for (_, job, stage) in self.held.extract_if(.., |(caller, ..)| is_gone(*caller)).collect::<Vec<_>>() {
            let is_awaited = self.held.iter().any(|&(_, other, its)| (other, its) == (job, stage));
            if !is_awaited
                && self.back_end.instance(BufferId::Job(job)).is_some_and(|own| own.open == Some(stage))
            {
                self.back_end.end(job, StageEnd::Abandoned);
            }
        }
    }

    /// Returns whether a stage waited.
    pub fn end_stage(&mut self, end: &EndStage) -> bool {
        let outcome = if end.fails { StageEnd::Failed } else { StageEnd::Done };
        let Some(stage) = self.back_end.end(end.job, outcome) else { return false };
        let answer = if end.fails { Answer::failure("the scenario says so") } else { Answer::success("") };
        self.release(end.job, Some(stage), &answer);
        self.release_if_gone(end.job);
        true
    }

    fn release(&mut self, job: Name, stage: Option<Stage>, answer: &Answer) {
        let released = self
            .held
            .extract_if(.., |&mut (_, own, its)| own == job && stage.is_none_or(|stage| stage == its));
        self.answers.extend(released.map(|(caller, ..)| (caller, answer.clone())));
    }

    fn release_if_gone(&mut self, job: Name) {
        if self.back_end.instance(BufferId::Job(job)).is_none() {
            self.release(job, None, &Answer::no_session());
        }
    }

    /// No step can name a job that a crash has lost, and its number will be used again.
    pub fn hurry_lost_jobs(&mut self, known: &Handles) {
        for place in 0..self.requests.len() {
            let job = self.requests[place].0;
            if !known.contains_key(&job) {
                self.requests[place].1 = BufferRequest::default();
                self.end_stage(&job.into());
            }
        }
    }

    pub fn administer(
        &mut self,
        cluster: &Cluster,
        action: &Action,
        names: &Names,
        now: u64,
    ) -> Result<(), &str> {
        self.back_end.administer(cluster, action)?;
        if let Action::CreateBuffer(outside) = action {
            let token = self.learn(outside.name, names).to_string();
            self.sessions.insert(BufferId::Persistent(outside.name), (token, now));
        }
        Ok(())
    }

    pub fn take_record(&mut self) -> Vec<BackEndEvent> {
        self.back_end.take_record()
    }
}
