//! The accounting file, and the scheduler's record of its passes.

use std::collections::BTreeMap;

use schedcheck_models::{Name, Seconds};

use crate::names::{HOST, Task, since_zero};

/// One run that is over, as accounting(5) has it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Run {
    pub start: Option<Seconds>,
    pub end: Option<Seconds>,
    /// Grid Engine's own cause of failure, or zero.
    pub failed: u32,
    pub exit: u32,
}

impl Run {
    pub const LIMIT_ENFORCED: u32 = 37;
}

pub fn runs(accounting: &str) -> impl Iterator<Item = (Task, Run)> {
    accounting.lines().filter(|line| !line.starts_with('#')).filter_map(|line| {
        let fields: Vec<&str> = line.split(':').collect();
        let number = |place: usize| fields.get(place)?.parse::<u32>().ok();
        let time = |place| number(place).filter(|&time| time > 0).map(|time| since_zero(time.into()));
        let run = Run { start: time(9), end: time(10), failed: number(11)?, exit: number(12)? };
        Some((Task(number(5)?, number(35)?.max(1)), run))
    })
}

pub fn last_pass(schedule: &str) -> &str {
    schedule.rsplit("::::::::\n").next().unwrap_or_default()
}

/// The start and the hosts that the last pass has reserved for each task that waits.
pub fn plans(schedule: &str) -> BTreeMap<Task, (Seconds, Vec<Name>)> {
    let mut plans = BTreeMap::<_, (_, Vec<_>)>::new();
    let read = |line: &str| {
        let [job, task, "RESERVING", start, _, "Q", queue, "slots", _] =
            line.split(':').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let task = Task(job.parse().ok()?, task.parse().ok()?);
        Some((task, since_zero(start.parse().ok()?), HOST.read(queue.split_once('@')?.1)?))
    };
    for (task, start, host) in last_pass(schedule).lines().filter_map(read) {
        plans.entry(task).or_insert((start, Vec::new())).1.push(host);
    }
    plans
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_pass_is_the_plan() {
        let pass = |start| format!("::::::::\n2:1:RESERVING:{start}:60:Q:q.all@h-n1:slots:1.000000\n");
        let running = "1:1:RUNNING:1577836800:60:Q:q.all@h-n1:slots:1.000000\n";
        let planned = plans(&(pass(1_577_836_900) + &pass(1_577_836_860) + running));
        assert_eq!(Vec::from_iter(planned), [(Task(2, 1), (Seconds(60), vec!["n1".into()]))]);
        assert!(plans(&(pass(1_577_836_900) + "::::::::\n")).is_empty());
    }
}
