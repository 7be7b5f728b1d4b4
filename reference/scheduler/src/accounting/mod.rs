//! Accounting: an agent in the controller sends messages, and a database keeps and rolls up their records.
//!
//! The database can stop and start on its own. The agent's queue is part of the saved state, so that
//! neither an outage nor a crash loses a message.

mod agent;
mod database;
mod rollup;

use schedcheck_models::{Audit, Books, Cluster};

use self::agent::Agent;
use self::database::Database;
use crate::fault::Planted;

pub struct Accounting {
    pub agent: Agent,
    database: Database,
}

impl Accounting {
    pub fn new(cluster: &Cluster, fault: Planted) -> Accounting {
        Accounting { agent: Agent::new(fault), database: Database::new(cluster, fault) }
    }

    /// Stops or starts the database. Returns whether that changed anything.
    pub fn set_stopped(&mut self, is_stopped: bool) -> bool {
        std::mem::replace(&mut self.agent.is_cut_off, is_stopped) != is_stopped
    }

    pub fn deliver(&mut self) {
        if !self.agent.is_cut_off {
            self.agent.queue.drain(..).for_each(|(time, message)| self.database.take(time, message));
        }
    }

    pub fn audit(&self, audit: &Audit) -> Option<Books> {
        (!self.agent.is_cut_off).then(|| self.database.answer(audit))
    }
}
