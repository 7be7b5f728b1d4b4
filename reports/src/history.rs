//! One case as the target answered it. It holds enough to judge the case again with no target.

use schedcheck_models::{
    Action, Audit, Books, Capabilities, Cluster, Observation, Promises, Reply, Seconds, Step, TargetError,
};
use serde::{Deserialize, Serialize};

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

impl History {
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
