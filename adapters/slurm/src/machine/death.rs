//! A daemon's crash, hang, failed assertion or sanitizer's report as a finding, with where it happened.

use schedcheck_models::TargetError;
use schedcheck_sandbox::log::Log;
use schedcheck_sandbox::stacks::{self, Alarm};

use super::Machine;

/// Slurm's own functions that report a fault, or stumble over their caller's.
const HELPERS: [&str; 9] =
    ["fatal", "xassert", "xfree", "xmalloc", "xcalloc", "xstr", "bit_", "list_", "lock_slurmctld"];

/// Slurm writes `FILE:LINE: FUNCTION(): Assertion (...) failed`, and the C library the same without the brackets.
fn asserting_function(text: &str) -> Option<&str> {
    let (before, _) = text.lines().rev().find_map(|line| line.split_once(": Assertion "))?;
    Some(before.rsplit(' ').next()?.trim_end_matches("()"))
}

impl Machine {
    /// `spinning` is the thread that never comes to rest, if that is how it hangs.
    pub(super) fn hung(&mut self, kind: String, program: &str, spinning: Option<i32>) -> TargetError {
        let pid = self.daemons.iter().find(|(_, daemon)| daemon.program() == program).map(|(&pid, _)| pid);
        // The finding stands without a stack.
        let log = pid.and_then(|pid| std::fs::read_link(format!("/proc/{pid}/fd/2")).ok()).map(Log::new);
        log.zip(pid).map(|(log, pid)| stacks::sample(&log, pid, spinning));
        self.died(kind, program)
    }

    pub(super) fn died(&mut self, kind: String, program: &str) -> TargetError {
        let log = self.read_log(program).unwrap_or_default();
        let Alarm { error, function, text } = stacks::alarm(&log, &HELPERS).unwrap_or_else(|| Alarm {
            error: None,
            function: None,
            text: self.last_lines(program, &log),
        });
        let asserting =
            asserting_function(&text).filter(|name| !HELPERS.iter().any(|part| name.contains(part)));
        let place =
            asserting.map(String::from).or(function).map(|name| format!("{}{name}\n", TargetError::PLACE));
        TargetError::Died {
            kind: error.map_or(kind.clone(), |error| format!("{kind}: AddressSanitizer: {error}")),
            detail: place.unwrap_or_default() + &text,
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_assertion_names_its_function() {
        let lines = [
            "error: job_mgr.c:7: _purge(): Assertion (job_ptr) failed",
            "d: a.c:3: purge: Assertion `x' failed.",
        ];
        assert_eq!(lines.map(super::asserting_function), [Some("_purge"), Some("purge")]);
    }
}
