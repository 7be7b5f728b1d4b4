//! What each `--function` of `dw_wlm_cli` does to the back end, and what it prints.

use std::fs;

use schedcheck_models::{BufferId, BufferOrder, BufferPlugin, Name, Stage};
use serde_json::{Value, json};

use super::calls::{Answer, Call, Caller};
use super::show::size;
use super::vendor::with_virtual_times;
use super::{DataWarp, Held};
use crate::{Outcome, failed};

/// A comment in a job's script. The job's number is not known before Slurm first calls.
pub const REQUEST_MARK: &str = "# request ";

impl DataWarp {
    /// Gives no answer to a call that is held.
    pub(super) fn execute(&mut self, caller: Caller, call: Call, now: u64) -> Outcome<Option<Answer>> {
        if let Some(answer) = self.query_tool(caller, &call)? {
            return Ok(Some(answer));
        }
        let token = call.token();
        let is_job = token.starts_with(|c: char| c.is_ascii_digit());
        Ok(Some(match call.function() {
            "pools" => self.pools(),
            "show_instances" => self.list("instances", |id, order, bytes| {
                let label = self.sessions.get(&order.buffer).map(|(token, _)| token);
                json!({"id": id, "label": label, "capacity": {"bytes": bytes}, "links": {"session": id}})
            }),
            "show_sessions" => self.list("sessions", |id, order, _| {
                let (token, created) = self.sessions.get(&order.buffer).cloned().unwrap_or_default();
                json!({"id": id, "token": token, "owner": self.uids.get(&order.user), "created": created})
            }),
            "show_configurations" => {
                self.list("configurations", |id, _, _| json!({"id": id, "links": {"instance": id}}))
            }
            "paths" if self.tool.is_none() => {
                let paths = format!("DW_JOB_STRIPED=/var/opt/cray/dws/mounts/batch/{token}\n");
                fs::write(call.option("--pathfile"), paths).map_err(failed("write a job's paths"))?;
                Answer::success("")
            }
            "job_process" | "paths" | "pre_run" | "post_run" => {
                self.pass_on(Some(caller), &call).map(|()| Answer::success(""))?
            }
            "create_persistent" => {
                let order = self.order(BufferId::Persistent(self.name(token)), &call, ["-u", "-C"])?;
                self.make(Some(caller), &call, order, now)?
            }
            "setup" => {
                let earlier = self.tokens.get(token).copied();
                let buffer = BufferId::Job(self.enrol(token, call.option("--job"))?);
                let order = self.order(buffer, &call, ["--user", "--capacity"])?;
                let answer = self.make(Some(caller), &call, order, now)?;
                // A crash lets a job's number be used again, while a tool still has the lost job's buffer by it.
                let has_buffer =
                    |&place: &usize| self.back_end.instance(BufferId::Job(self.requests[place].0)).is_some();
                if let Some(place) = earlier.filter(has_buffer).filter(|_| self.tool.is_some()) {
                    self.tokens.insert(token.into(), place);
                }
                answer
            }
            "real_size" => match self.job(token).and_then(|job| self.back_end.instance(BufferId::Job(job))) {
                Some(instance) if self.plugin == BufferPlugin::Lua => Answer::success(instance.size.0),
                Some(instance) => Answer::success(json!({"capacity": instance.size.0, "units": "bytes"})),
                None => Answer::no_session(),
            },
            "data_in" => return self.stage(caller, call, Stage::In),
            "data_out" => return self.stage(caller, call, Stage::Out),
            "teardown" if is_job => return self.stage(caller, call, Stage::Teardown),
            "teardown" => {
                self.back_end.remove(BufferId::Persistent(self.name(token)));
                self.pass_on(Some(caller), &call)?;
                Answer::success("")
            }
            _ => Answer::failure("invalid function"),
        }))
    }

    /// The answer of a vendor's tool to a call that changes nothing.
    fn query_tool(&mut self, caller: Caller, call: &Call) -> Outcome<Option<Answer>> {
        let is_query =
            matches!(call.function(), "pools" | "real_size") || call.function().starts_with("show_");
        let Some(tool) = self.tool.as_mut().filter(|_| is_query) else { return Ok(None) };
        let answer = tool.query(Some(caller), call)?;
        let created =
            |token: &str| self.sessions.values().filter(|(own, _)| own == token).map(|own| own.1).max();
        Ok(match call.function() {
            "show_sessions" => answer.map(|answer| answer.map(|text| with_virtual_times(text, created))),
            _ => answer,
        })
    }

    pub(super) fn name(&self, word: &str) -> Name {
        self.names.get(&Name::new(word)).copied().unwrap_or(Name::new(word))
    }

    pub(super) fn job(&self, token: &str) -> Option<Name> {
        self.tokens.get(token).map(|&place| self.requests[place].0)
    }

    /// Finds out from its script which job a token stands for.
    fn enrol(&mut self, token: &str, script: &str) -> Outcome<Name> {
        let script = fs::read_to_string(script).map_err(failed("read a job's script"))?;
        let place = script.lines().find_map(|line| line.strip_prefix(REQUEST_MARK)?.parse::<usize>().ok());
        let place = place.filter(|&place| place < self.requests.len()).ok_or("its script has no mark");
        let place = place.map_err(failed(&format!("tell which job {token} is")))?;
        self.tokens.insert(token.into(), place);
        Ok(self.requests[place].0)
    }

    fn pools(&self) -> Answer {
        let pools = self.back_end.pools().map(|(pool, space)| {
            let grain = space.granularity.0.max(1);
            let (quantity, free) = (space.total.0 / grain, space.free.0 / grain);
            json!({"id": self.words[&pool], "units": "bytes", "granularity": grain, "quantity": quantity, "free": free})
        });
        Answer::success(json!({"pools": pools.collect::<Value>()}))
    }

    fn list(&self, key: &str, entry: impl Fn(u32, BufferOrder, u64) -> Value) -> Answer {
        let entries = self.back_end.instances().zip(1..).map(|(own, id)| entry(id, own.order, own.size.0));
        Answer::success(json!({key: entries.collect::<Value>()}))
    }

    /// `options` are those of the call for the user, and for `POOL:SIZE`.
    fn order(&self, buffer: BufferId, call: &Call, options: [&str; 2]) -> Outcome<BufferOrder> {
        let [uid, capacity] = options.map(|name| call.option(name));
        let (pool, text) = capacity.rsplit_once(':').unwrap_or_default();
        let size =
            size(text, self.dialect.kilobyte).map_err(failed("read the capacity that Slurm asks for"))?;
        let user = self
            .uids
            .iter()
            .find(|(_, own)| own.to_string() == uid)
            .map_or(Name::new(uid), |(&user, _)| user);
        Ok(BufferOrder { buffer, pool: self.name(pool), user, size })
    }

    /// With no caller, it is an administrator's call, and the back end notes no refusal.
    pub(super) fn make(
        &mut self,
        caller: Option<Caller>,
        call: &Call,
        order: BufferOrder,
        now: u64,
    ) -> Outcome<Answer> {
        let (granted, answer) = match &mut self.tool {
            Some(tool) => {
                let pool = self.words.get(&order.pool).copied().unwrap_or(order.pool);
                let uid = self.uids.get(&order.user).copied().unwrap_or_default();
                let (granted, answer) = tool.make(caller, call, (BufferOrder { pool, ..order }, uid))?;
                if granted.is_some() || caller.is_some() {
                    self.back_end.follow(order, granted);
                }
                (granted, answer)
            }
            None => match self.back_end.make(order) {
                Ok(granted) => (Some(granted), Answer::success("created")),
                Err(cause) => (None, Answer::failure(cause)),
            },
        };
        self.sessions.extend(granted.map(|_| (order.buffer, (call.token().into(), now))));
        Ok(answer)
    }

    /// Slurm gets the stand-in's answer to such a call. If the tool's is another, the judge ends the case.
    pub(super) fn pass_on(&mut self, caller: Option<Caller>, call: &Call) -> Outcome {
        self.tool.iter_mut().try_for_each(|tool| tool.work(caller, call))
    }

    fn stage(&mut self, caller: Caller, call: Call, stage: Stage) -> Outcome<Option<Answer>> {
        let request = self.tokens.get(call.token()).map(|&place| self.requests[place]);
        let begun =
            request.and_then(|(job, own)| Some((job, self.back_end.begin(job, stage, own.pace(stage))?)));
        if let Some((job, true)) = begun {
            self.held.push(Held { caller, call, job, stage });
            return Ok(None);
        }
        self.pass_on(Some(caller), &call)?;
        let Some((job, _)) = begun else { return Ok(Some(Answer::no_session())) };
        self.release_if_gone(job);
        Ok(Some(Answer::success("")))
    }
}
