//! A signal ends a case on a target that never waits.

use std::process::Command;

use nix::sys::signal::{Signal, raise};
use schedcheck::{interrupt, runner};
use schedcheck_models::*;

use crate::{on_one_node, reference};

/// Gets a signal in its third step.
struct Signalled(Box<dyn Target>, u32);

impl Target for Signalled {
    fn describe(&mut self) -> Result<Capabilities, TargetError> {
        self.0.describe()
    }

    fn start(&mut self, cluster: &Cluster) -> Result<(Promises, Observation), TargetError> {
        self.0.start(cluster)
    }

    fn step(&mut self, at: Seconds, actions: &[Action]) -> Result<(Vec<Reply>, Observation), TargetError> {
        self.1 += 1;
        if self.1 == 3 {
            raise(Signal::SIGINT).unwrap();
        }
        self.0.step(at, actions)
    }
}

#[test]
fn a_signal_ends_a_case_before_its_next_moment() {
    // A signal is for good, so each case gets a process of its own.
    let Ok(steps) = std::env::var("SIGNALLED_STEPS") else {
        for steps in
            ["{submit: {job: a}}, {submit: {job: b}}, {advance: 1d}", "restart, restart, restart, restart"]
        {
            let mut again = Command::new(std::env::current_exe().unwrap());
            let output = again.arg("signals::").env("SIGNALLED_STEPS", steps).output().unwrap();
            assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
        }
        return;
    };
    interrupt::catch_signals();
    let mut target = Signalled(reference(None), 0);
    let declared = target.describe().unwrap();
    let outcome = runner::play(&mut target, &declared, &on_one_node(&steps).scenario, &mut |_| false);
    assert_eq!((outcome.steps, outcome.error.is_some()), (3, true));
}
