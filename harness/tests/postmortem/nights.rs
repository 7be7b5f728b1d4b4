//! Scenarios that stop at every minute, so that cron's snapshots are taken and the live judge sees what they show.

use schedcheck::runner;
use schedcheck_judge::{Choices, Generator};
use schedcheck_models::{Capabilities, Focus, Scenario, Seconds, Step, Target};
use schedcheck_reference::Reference;

const MINUTE: Seconds = Seconds::minutes(1);
const LENGTH: Seconds = Seconds::hours(2);
const LONGEST_WAIT: Seconds = Seconds::minutes(35);
const AREAS: [Focus; 7] = {
    use Focus::{Accounting, Cray, Resources, Scheduling};
    [Scheduling, Accounting, Scheduling, Resources, Scheduling, Accounting, Cray]
};

/// Past `LENGTH`, a wait has no stops. The end comes ten minutes or more after the last step, with a reading of the database.
pub fn by_the_minute(mut scenario: Scenario) -> Scenario {
    let (mut steps, mut now) = (Vec::new(), Seconds::ZERO);
    let last = Step::Advance(Seconds::minutes(11));
    for step in scenario.steps.into_iter().chain([last]) {
        let end = match step {
            Step::Advance(length) => now + length,
            Step::At(time) => time.max(now),
            Step::Expect(_) => continue,
            _ => {
                steps.push(step);
                continue;
            }
        };
        while now < end {
            let wait = if now < LENGTH { MINUTE.min(end - now) } else { end - now };
            steps.push(Step::Advance(wait));
            now = now + wait;
        }
    }
    scenario.steps = steps;
    scenario
}

/// A case as the generator makes it against the reference, with a database, and with its waits cut to fit a night.
pub fn generated(number: u64, slurm: &Capabilities) -> Scenario {
    let mut reference = Reference::new(None);
    let mut both = reference.describe().unwrap();
    both.features = &both.features & &slurm.features;
    let focus = AREAS[number as usize % AREAS.len()];
    let generator = Generator::new(Choices::for_case(24, number), &both, Some(focus));
    let (mut scenario, _) = runner::generate(&mut reference, &both, generator, &mut |_| false);
    scenario.cluster.accounting = true;
    let mut left = LENGTH - Seconds::minutes(15);
    for step in &mut scenario.steps {
        if let Step::Advance(wait) | Step::At(wait) = *step {
            let wait = wait.min(LONGEST_WAIT).min(left);
            (*step, left) = (Step::Advance(wait), left - wait);
        }
    }
    by_the_minute(Scenario { name: format!("night-{number}"), ..scenario })
}
