//! One case as the target answered it. It holds enough to judge the case again with no target.

use std::collections::BTreeMap;

use schedcheck_models::{
    Action, Audit, Books, Capabilities, Cluster, Name, Observation, Promises, Reply, Seconds, Step,
    TargetError,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::wording::{cut, few};

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct History {
    /// What the target declared, which decides what is skipped and what is judged.
    pub target: Capabilities,
    /// As the scenario gives it, before it is completed.
    pub cluster: Cluster,
    /// The scenario's steps, as far as they were begun.
    pub steps: Vec<Step>,
    pub promises: Promises,
    /// The fresh cluster, and then each moment.
    pub exchanges: Vec<Exchange>,
    /// The last call, if it got no answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<FailedCall>,
}

/// One call of `start` or `step`, and its answer.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exchange {
    /// The scenario's step, from zero. The fresh cluster has none. Closing the books belongs to the last.
    pub step: Option<usize>,
    pub at: Seconds,
    pub actions: Vec<Action>,
    pub replies: Vec<Reply>,
    pub observation: Observation,
    /// What was read from the accounting database before the next exchange.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub readings: Vec<Reading>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reading {
    pub step: Option<usize>,
    pub audit: Audit,
    pub books: Books,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FailedCall {
    pub step: Option<usize>,
    pub call: Call,
    pub error: TargetError,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Call {
    Start,
    Step { at: Seconds, actions: Vec<Action> },
    Audit(Audit),
}

/// A job that waits, and why, in the scheduler's own words.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WaitingJob {
    pub job: Name,
    pub reason: String,
}

impl WaitingJob {
    /// A line for each reason, as in `a, b (Priority)`.
    pub fn lines(all: &[WaitingJob]) -> Vec<String> {
        let mut jobs: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        all.iter().for_each(|own| jobs.entry(&own.reason).or_default().push(own.job.to_string()));
        let line = |(reason, jobs): (&str, Vec<String>)| {
            format!("{} ({})", few(jobs.into_iter()).join(", "), cut(reason, 200))
        };
        few(jobs.into_iter().map(line))
    }
}

impl History {
    /// The jobs that show a reason in the last moment up to this time.
    pub fn waiting_at(&self, time: Seconds) -> Vec<WaitingJob> {
        let mut reasons = BTreeMap::new();
        for seen in self.exchanges.iter().map(|own| &own.observation).take_while(|seen| seen.now <= time) {
            match &seen.gone {
                Some(gone) => gone.jobs.iter().for_each(|job| _ = reasons.remove(job)),
                None => reasons.clear(),
            }
            for view in &seen.jobs {
                match &view.reason {
                    Some(reason) => reasons.insert(view.job, reason),
                    None => reasons.remove(&view.job),
                };
            }
        }
        reasons.into_iter().map(|(job, reason)| WaitingJob { job, reason: reason.to_string() }).collect()
    }

    /// Whether a call failed, so that the history ends before its scenario does.
    pub fn is_cut(&self) -> bool {
        self.failure.is_some()
    }

    /// The part up to the end of a step; with no step, the fresh cluster.
    pub fn through(&self, last: Option<usize>) -> History {
        let mut exchanges: Vec<Exchange> =
            self.exchanges.iter().take_while(|exchange| exchange.step <= last).cloned().collect();
        if let Some(exchange) = exchanges.last_mut() {
            exchange.readings.retain(|reading| reading.step <= last);
        }
        History {
            target: self.target.clone(),
            cluster: self.cluster.clone(),
            steps: self.steps.iter().take(last.map_or(0, |last| last + 1)).cloned().collect(),
            promises: self.promises.clone(),
            exchanges,
            failure: self.failure.clone().filter(|failure| failure.step <= last),
        }
    }
}
