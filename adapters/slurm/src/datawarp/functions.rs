//! What each `--function` of `dw_wlm_cli` does to the back end, and what it prints.

use std::fs;

use schedcheck_models::{BufferId, BufferOrder, Name, Stage};
use serde_json::{Value, json};

use super::DataWarp;
use super::calls::{Answer, Call, Caller};
use super::show::size;
use crate::{Outcome, failed};

/// A comment in a job's script. The job's number is not known before Slurm first calls.
pub const REQUEST_MARK: &str = "# request ";

impl DataWarp {
    /// Gives no answer to a call that is held.
    pub(super) fn execute(&mut self, caller: Caller, call: &Call, now: u64) -> Outcome<Option<Answer>> {
        let token = call.option("--token");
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
            "job_process" | "pre_run" | "post_run" => Answer::success(""),
            "paths" => {
                let paths = format!("DW_JOB_STRIPED=/var/opt/cray/dws/mounts/batch/{token}\n");
                fs::write(call.option("--pathfile"), paths).map_err(failed("write a job's paths"))?;
                Answer::success("")
            }
            "create_persistent" => {
                let token = call.option("-t");
                self.make(
                    BufferId::Persistent(self.name(token)),
                    token,
                    call.option("-u"),
                    call.option("-C"),
                    now,
                )?
            }
            "setup" => {
                let buffer = BufferId::Job(self.enrol(token, call.option("--job"))?);
                self.make(buffer, token, call.option("--user"), call.option("--capacity"), now)?
            }
            "real_size" => match self.job(token).and_then(|job| self.back_end.instance(BufferId::Job(job))) {
                Some(instance) => Answer::success(json!({"capacity": instance.size.0, "units": "bytes"})),
                None => Answer::no_session(),
            },
            "data_in" => return Ok(self.stage(caller, token, Stage::In)),
            "data_out" => return Ok(self.stage(caller, token, Stage::Out)),
            "teardown" if is_job => return Ok(self.stage(caller, token, Stage::Teardown)),
            "teardown" => {
                self.back_end.remove(BufferId::Persistent(self.name(token)));
                Answer::success("")
            }
            _ => Answer::failure("invalid function"),
        }))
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

    /// `capacity` is spelled `POOL:SIZE`.
    fn make(
        &mut self,
        buffer: BufferId,
        token: &str,
        uid: &str,
        capacity: &str,
        now: u64,
    ) -> Outcome<Answer> {
        let (pool, text) = capacity.rsplit_once(':').unwrap_or_default();
        let size =
            size(text, self.dialect.kilobyte).map_err(failed("read the capacity that Slurm asks for"))?;
        let user = self
            .uids
            .iter()
            .find(|(_, own)| own.to_string() == uid)
            .map_or(Name::new(uid), |(&user, _)| user);
        Ok(match self.back_end.make(BufferOrder { buffer, pool: self.name(pool), user, size }) {
            Ok(_) => {
                self.sessions.insert(buffer, (token.into(), now));
                Answer::success("created")
            }
            Err(cause) => Answer::failure(cause),
        })
    }

    fn stage(&mut self, caller: Caller, token: &str, stage: Stage) -> Option<Answer> {
        let Some(&place) = self.tokens.get(token) else { return Some(Answer::no_session()) };
        let (job, request) = self.requests[place];
        match self.back_end.begin(job, stage, request.pace(stage)) {
            None => Some(Answer::no_session()),
            Some(true) => {
                self.held.push((caller, job, stage));
                None
            }
            Some(false) => {
                self.release_if_gone(job);
                Some(Answer::success(""))
            }
        }
    }
}
