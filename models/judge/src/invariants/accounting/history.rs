//! What the controller was seen to do, and when. It never looks at the database.

use std::collections::{BTreeMap, BTreeSet};

use super::holds::Holds;
use super::nodes::Nodes;
use super::runs::Runs;
use super::timing::Timing;
use crate::invariants::scene::Scene;
use schedcheck_models::{Action, Period, Seconds};

/// The words of a signature's context.
pub(super) type Context = BTreeSet<String>;

const RELISTED: [&str; 2] = ["node list changed", "node list changed while the database was stopped"];

#[derive(Default)]
pub(super) struct History {
    pub runs: Runs,
    pub nodes: Nodes,
    pub holds: Holds,
    /// When the database was last stopped.
    stopped: Seconds,
    /// What befell the controller or the database, and the periods on which each may bear.
    incidents: BTreeMap<&'static str, Vec<Period>>,
}

impl History {
    pub fn follow(&mut self, scene: &Scene) {
        let timing = Timing::of(scene);
        self.nodes.follow(scene, timing);
        self.holds.follow(scene, timing);
        self.runs.follow(scene, timing);
        for action in scene.accepted() {
            let [running, stopped] = match action {
                Action::StopDatabase => {
                    self.stopped = timing.commands.earliest;
                    continue;
                }
                Action::StartDatabase => {
                    let [first, last] = [self.stopped, timing.commands.latest].map(Period::hour_of);
                    self.note("database stopped", self.stopped, timing.commands.latest);
                    if first != last {
                        self.note("hour ended while the database was stopped", first.start, last.start);
                    }
                    continue;
                }
                Action::Crash => ["crash", "crash while the database was stopped"],
                Action::AddNodes(_) | Action::RemoveNodes(_) => RELISTED,
                Action::UpdateReservation(_) => {
                    ["reservation updated", "reservation updated while the database was stopped"]
                }
                Action::Failover => {
                    // Which controller is in charge bears on every later message.
                    self.note("failover", timing.commands.earliest, Seconds::UNLIMITED);
                    ["rebuild", "rebuild while the database was stopped"]
                }
                _ if action.rebuilds() => ["rebuild", "rebuild while the database was stopped"],
                _ => continue,
            };
            self.note(running, timing.commands.earliest, timing.commands.latest + Seconds(1));
            if scene.world.database_is_stopped {
                // A message that was lost or late leaves its mark on everything after it.
                self.note(stopped, Seconds::ZERO, Seconds::UNLIMITED);
            }
        }
    }

    fn note(&mut self, incident: &'static str, start: Seconds, end: Seconds) {
        let periods = self.incidents.entry(incident).or_default();
        if periods.last().is_none_or(|last| last.end < end) {
            periods.push(Period { start, end });
        }
    }

    pub fn incidents(&self, period: Period) -> impl Iterator<Item = String> {
        let bears = move |periods: &[Period]| {
            let next = periods.get(periods.partition_point(|other| other.end <= period.start));
            next.is_some_and(|next| next.start < period.end)
        };
        self.incidents.iter().filter(move |(_, periods)| bears(periods)).map(|(word, _)| word.to_string())
    }

    /// Whether nodes joined or left in the period, and never while the database was stopped.
    pub fn was_relisted(&self, period: Period) -> bool {
        self.incidents(period).filter(|word| RELISTED.contains(&word.as_str())).eq([RELISTED[0]])
    }

    /// Forgets what was over before `time`.
    pub fn forget(&mut self, time: Seconds) {
        self.runs.forget(time);
        self.nodes.forget(time);
        self.holds.forget(time);
    }
}
