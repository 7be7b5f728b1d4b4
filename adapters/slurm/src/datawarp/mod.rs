//! What Slurm's own burst buffer plugins talk to: a stand-in for DataWarp, or a vendor's tool behind it.
//!
//! The `dw_wlm_cli` that Slurm runs only leaves its arguments in a file and stops itself. The adapter
//! answers one call each time that the cluster comes to rest, so calls need no lock, come in an order
//! that repeats, and can be held for as long as a scenario likes.

mod calls;
mod functions;
mod show;
mod vendor;

use std::collections::BTreeMap;
use std::rc::Rc;

use schedcheck_back_end::BackEnd;
use schedcheck_models::{
    Action, BufferId, BufferPlugin, BufferPool, BufferRequest, BurstBufferView, Cluster, EndStage, Name,
    NameMap, Request, Seconds, Stage, StageEnd, TargetError,
};

use self::calls::{Answer, Call, Caller, PROGRAM};
pub use self::vendor::Code;
use self::vendor::Tool;
use super::dialect::BufferDialect;
use super::files::write;
use super::names::Names;
use super::read::Handles;
use super::{Outcome, scripts};
use schedcheck_sandbox::namespaces::RUN;

/// Slurm polls every 30 s, and drops a buffer that it has not seen for 60 s.
pub const LAG: Seconds = Seconds(150);

const DIRECTIVE: &str = "#DW jobdw type=scratch access_mode=striped";

/// A call that waits for a held stage. A vendor's tool gets it when that ends.
struct Held {
    caller: Caller,
    call: Call,
    job: Name,
    stage: Stage,
}

pub struct DataWarp {
    plugin: BufferPlugin,
    tool: Option<Tool>,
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
    held: Vec<Held>,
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
        (plugin, code): (BufferPlugin, Option<&Rc<Code>>),
    ) -> Outcome<Option<DataWarp>> {
        let Some(first) = cluster.pools.first() else { return Ok(None) };
        calls::install()?;
        let mut datawarp = DataWarp { plugin, ..DataWarp::new(cluster, names, uids, dialect) };
        if let Some(code) = code {
            // The tool knows its pools by their own names.
            for own in cluster.pools.iter().map(|pool| pool.name).filter(vendor::is_plain) {
                datawarp.words.insert(own, own);
                datawarp.names.insert(own, own);
            }
            let wanted =
                cluster.pools.iter().map(|&pool| BufferPool { name: datawarp.words[&pool.name], ..pool });
            datawarp.tool = Some(Tool::start(code, wanted.collect())?);
        }
        // Slurm times its calls by the real clock and the virtual one together, so a time-out would not repeat.
        let BufferDialect { no_timeout, settings, .. } = dialect;
        let timeouts =
            ["StageIn", "StageOut", "Validate", "Other"].map(|kind| format!("{kind}Timeout={no_timeout}\n"));
        let own = match plugin {
            BufferPlugin::DataWarp => format!(
                "DefaultPool={}\nFlags=EnablePersistent,TeardownFailure\nGetSysState={RUN}/{PROGRAM}\n{settings}",
                datawarp.words[&first.name]
            ),
            BufferPlugin::Lua => {
                vendor::install_lua(code.map(Rc::as_ref))?;
                let mark = datawarp.own_directive().unwrap_or(DIRECTIVE)[1..].split(' ').next();
                format!("Directive={}\nFlags=TeardownFailure\n", mark.unwrap_or_default())
            }
        };
        write("burst_buffer.conf", own + &timeouts.concat())?;
        Ok(Some(datawarp))
    }

    fn own_directive(&self) -> Option<&str> {
        self.tool.as_ref()?.code().directive.as_deref()
    }

    pub fn check_support(&self, action: &Action) -> Outcome {
        let is_limited = self.tool.is_some() || self.plugin == BufferPlugin::Lua;
        let lack = self.plugin.lacks(action).filter(|_| is_limited);
        lack.map_or(Ok(()), |cause| Err(TargetError::Unsupported(cause.into())))
    }

    pub fn new(cluster: &Cluster, names: &Names, uids: &NameMap<u32>, dialect: BufferDialect) -> DataWarp {
        let mut datawarp = DataWarp {
            plugin: BufferPlugin::DataWarp,
            tool: None,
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
        let word = self.words.get(&name).copied().unwrap_or_else(|| names.word(name));
        self.words.insert(name, word);
        self.names.insert(word, name);
        word
    }

    /// Writes a job's script with its directives, and gives its path.
    pub fn script(&mut self, request: &Request, buffer: BufferRequest, names: &Names) -> Outcome<String> {
        let own = self.own_directive().map(String::from);
        // The Lua plugin has no default pool.
        let needs_pool = self.plugin == BufferPlugin::Lua || own.is_some();
        let first = self.back_end.pools().next().map(|(pool, _)| pool).filter(|_| needs_pool);
        let mut word = |name: Option<Name>| name.map(|name| self.learn(name, names));
        let pool = word(buffer.pool.or(first));
        let in_pool = pool.map(|pool| format!(" pool={pool}")).unwrap_or_default();
        let directives = [
            buffer.size.map(|size| match (word(buffer.create), own) {
                (Some(name), _) => {
                    format!("#BB create_persistent name={name} capacity={}{in_pool}\n", size.0)
                }
                (None, Some(line)) => {
                    line.replace("{size}", &size.0.to_string())
                        .replace("{pool}", pool.unwrap_or_default().as_str())
                        + "\n"
                }
                (None, None) => format!("{DIRECTIVE} capacity={}{in_pool}\n", size.0),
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
            if self.plugin == BufferPlugin::Lua && !caller.can_be_told() {
                // Slurm has killed the process in which the script would run.
            } else if let Some(answer) = self.execute(caller, call, now)? {
                self.answers.push_front((caller, answer));
            }
        } else if self.answers.is_empty() {
            return Ok(false);
        }
        match self.answers.pop_front() {
            Some((caller, answer)) if self.plugin == BufferPlugin::Lua => caller.answer_lua(&answer),
            Some((caller, answer)) => caller.answer(&answer)?,
            None => {}
        }
        Ok(true)
    }

    /// A controller that has stopped waits for no call.
    pub fn hang_up(&mut self) {
        self.held.iter().for_each(|held| held.caller.kill());
        self.drop_callers(|_| true);
    }

    fn drop_callers(&mut self, is_gone: impl Fn(Caller) -> bool) {
        for gone in self.held.extract_if(.., |held| is_gone(held.caller)).collect::<Vec<_>>() {
            let Held { job, stage, .. } = gone;
            let is_awaited = self.held.iter().any(|other| (other.job, other.stage) == (job, stage));
            if !is_awaited
                && self.back_end.instance(BufferId::Job(job)).is_some_and(|own| own.open == Some(stage))
            {
                self.back_end.end(job, StageEnd::Abandoned);
                self.cut_short(&gone);
            }
        }
    }

    /// Half a teardown would leave it open whether the buffer is there, so the tool gets none of that call.
    fn cut_short(&mut self, held: &Held) {
        if let Some(tool) = self.tool.as_mut().filter(|_| held.stage != Stage::Teardown) {
            tool.kill_midway(&held.call);
        }
    }

    /// Returns whether a stage waited.
    pub fn end_stage(&mut self, end: &EndStage) -> Outcome<bool> {
        let outcome = if end.fails { StageEnd::Failed } else { StageEnd::Done };
        let Some(stage) = self.back_end.end(end.job, outcome) else { return Ok(false) };
        let answer = if end.fails { Answer::failure("the scenario says so") } else { Answer::success("") };
        for held in self.release(end.job, Some(stage), &answer) {
            match end.fails {
                true => self.cut_short(&held),
                false => self.pass_on(Some(held.caller), &held.call)?,
            }
        }
        self.release_if_gone(end.job);
        Ok(true)
    }

    fn release(&mut self, job: Name, stage: Option<Stage>, answer: &Answer) -> Vec<Held> {
        let is_due = |held: &mut Held| held.job == job && stage.is_none_or(|stage| stage == held.stage);
        let released: Vec<Held> = self.held.extract_if(.., is_due).collect();
        self.answers.extend(released.iter().map(|held| (held.caller, answer.clone())));
        released
    }

    fn release_if_gone(&mut self, job: Name) {
        if self.back_end.instance(BufferId::Job(job)).is_none() {
            self.release(job, None, &Answer::no_session());
        }
    }

    /// No step can name a job that a crash has lost, and its number will be used again.
    pub fn hurry_lost_jobs(&mut self, known: &Handles) -> Outcome {
        for place in 0..self.requests.len() {
            let job = self.requests[place].0;
            if !known.contains_key(&job) {
                self.requests[place].1 = BufferRequest::default();
                self.end_stage(&job.into())?;
            }
        }
        Ok(())
    }

    /// The inner error is a refusal.
    pub fn administer(
        &mut self,
        cluster: &Cluster,
        action: &Action,
        names: &Names,
        now: u64,
    ) -> Outcome<Result<(), String>> {
        self.check_support(action)?;
        if let Action::CreateBuffer(outside) = action {
            let order = match self.back_end.order_of(cluster, outside) {
                Ok(order) => order,
                Err(cause) => return Ok(Err(cause.into())),
            };
            let token = self.learn(outside.name, names);
            let (uid, space) =
                (self.uids[&order.user], format!("{}:{}", self.words[&order.pool], order.size.0));
            let line = format!("--function create_persistent -c CLI -t {token} -u {uid} -C {space}");
            self.make(None, &Call::of(&Vec::from_iter(line.split(' '))), order, now)?;
            return Ok(self.back_end.instance(order.buffer).map(drop).ok_or("the tool refuses it".into()));
        }
        let done = self.back_end.administer(cluster, action);
        if let (Ok(()), Action::DestroyBuffer(name)) = (done, action) {
            let token = self.learn(*name, names);
            self.pass_on(
                None,
                &Call::of(&["--function", "teardown", "--token", token.as_str(), "--job", "/dev/null"]),
            )?;
        }
        Ok(done.map_err(String::from))
    }

    /// Adds all that has happened since the last call.
    pub fn add_record(&mut self, view: &mut BurstBufferView) {
        if let Some(tool) = &mut self.tool {
            for (word, free) in tool.free_space() {
                self.back_end.follow_free_space(self.names.get(&word).copied().unwrap_or(word), free);
            }
            view.tool = tool.take_calls();
        }
        view.back_end.extend(self.back_end.take_record());
    }
}
