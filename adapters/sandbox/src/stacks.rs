//! The stacks that the shim and AddressSanitizer print into a daemon's log, and where they say that it went wrong.

use std::time::{Duration, Instant};
use std::{fs, io, thread};

use crate::log::Log;

/// With this in a daemon's environment, the shim prints its stacks.
pub const VARIABLE: &str = "SCHEDCHECK_STACKS";
/// Lets a build with AddressSanitizer run behind the shim. Daemons are killed in the end, so leaks cannot be told.
pub const SANITIZER_OPTIONS: (&str, &str) =
    ("ASAN_OPTIONS", "verify_asan_link_order=0:detect_leaks=0:color=never");

const BEGIN: &str = "-- stack";
const END: &str = "-- end of stack";
const SANITIZER: &str = "ERROR: AddressSanitizer: ";
const PATIENCE: Duration = Duration::from_millis(500);
const SAMPLES: usize = 5;
const MOST_THREADS: usize = 64;
const LINES_BEFORE: usize = 8;
const MOST_LINES: usize = 60;

/// Their frames say how a process ended, and not where.
const RUNTIME: [&str; 6] = ["libc.so", "libc-", "libpthread", "clock.so", "libasan", "libsanitizer"];

/// What a daemon's last output says of its end.
#[derive(Debug, PartialEq)]
pub struct Alarm {
    /// The sanitizer's word for the error.
    pub error: Option<String>,
    /// The innermost function of the daemon's own that has a name.
    pub function: Option<String>,
    /// The lines before the stack, and the stack.
    pub text: String,
}

/// Asks the threads of a daemon that hangs for their stacks: one that spins several times, or else each once.
pub fn sample(log: &Log, pid: i32, spinning: Option<i32>) -> io::Result<()> {
    let tasks = fs::read_dir(format!("/proc/{pid}/task"))?.flatten();
    let all = tasks.filter_map(|task| task.file_name().to_str()?.parse().ok()).take(MOST_THREADS);
    for tid in spinning.map_or_else(|| all.collect(), |tid| vec![tid; SAMPLES]) {
        let (mark, asked) = (log.mark()?, Instant::now());
        // SAFETY: the call only sends a signal.
        unsafe { nix::libc::syscall(nix::libc::SYS_tkill, tid, nix::libc::SIGSYS) };
        while !log.since(mark)?.contains(END) && asked.elapsed() < PATIENCE {
            thread::sleep(Duration::from_millis(5));
        }
    }
    Ok(())
}

/// Of `FILE(FUNCTION+0x1a)[0x7f]` or `#0 0x7f in FUNCTION FILE:LINE`.
fn function(frame: &str) -> Option<&str> {
    let name = match frame.split_once(" in ") {
        Some((_, rest)) => rest.split(' ').next()?,
        None => frame.split_once('(')?.1.split(['+', ')']).next()?,
    };
    Some(name).filter(|name| !name.is_empty())
}

fn own_functions<'a>(stack: &[&'a str], helpers: &[&str]) -> Vec<&'a str> {
    let own = stack.iter().filter(|frame| !RUNTIME.iter().any(|part| frame.contains(part)));
    own.filter_map(|frame| function(frame))
        .filter(|name| !helpers.iter().any(|part| name.contains(part)))
        .collect()
}

/// Absent if the log has no stack. A function whose name holds one of `helpers` only passes a fault on.
pub fn alarm(log: &str, helpers: &[&str]) -> Option<Alarm> {
    let lines: Vec<&str> = log.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
    let first = lines.iter().position(|line| *line == BEGIN || line.contains(SANITIZER))?;
    let error = lines[first].split_once(SANITIZER).map(|(_, rest)| rest.split(" on ").next().unwrap_or(rest));
    let (shown, function): (&[&str], _) = if error.is_some() {
        let is_frame = |line: &&str| line.trim_start().starts_with('#');
        let frames = lines[first..].iter().copied().skip_while(|line| !is_frame(line)).take_while(is_frame);
        let end =
            lines.iter().position(|line| line.starts_with("SUMMARY:")).map_or(lines.len(), |last| last + 1);
        (&lines[first..end.max(first)], own_functions(&frames.collect::<Vec<_>>(), helpers).first().copied())
    } else {
        let stacks = lines[first + 1..].split(|line| *line == BEGIN);
        let stacks: Vec<&[&str]> =
            stacks.filter_map(|stack| stack.split(|line| *line == END).next()).collect();
        // Of many threads, one that waits for a lock. Of samples of one thread, what they all have.
        let waits = |stack: &&&[&str]| {
            stack.iter().any(|frame| frame.contains("pthread_rwlock") || frame.contains("pthread_mutex_lock"))
        };
        let is_in_all = |name: &&str| stacks.iter().all(|stack| own_functions(stack, helpers).contains(name));
        let stack = stacks.iter().find(waits).unwrap_or(stacks.first()?);
        let names = own_functions(stack, helpers);
        (stack, if waits(&stack) { names.first().copied() } else { names.into_iter().find(is_in_all) })
    };
    let before: Vec<&str> = lines[..first].iter().copied().filter(|line| !line.contains("debug")).collect();
    let text =
        before[before.len().saturating_sub(LINES_BEFORE)..].iter().chain(shown.iter().take(MOST_LINES));
    let general = |words: &str| {
        Vec::from_iter(words.split(' ').take_while(|word| !word.contains(|c: char| c.is_ascii_digit())))
            .join(" ")
    };
    Some(Alarm {
        error: error.map(general),
        function: function.map(String::from),
        text: text.copied().collect::<Vec<_>>().join("\n"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stack(frames: &[&str]) -> String {
        let frames = frames.iter().map(|frame| format!("{frame}[0x7f]\n")).collect::<String>();
        format!("\n{BEGIN}\n/x/clock.so(+0x1)[0x7f]\n{frames}{END}\n")
    }

    fn function_of(log: &str) -> Option<String> {
        alarm(log, &["fatal"])?.function
    }

    #[test]
    fn a_crash_is_in_the_innermost_function_that_is_the_daemons_own() {
        let frames =
            ["/lib/libc.so.6(abort+0x1)", "d(fatal_abort+0x1)", "d(+0x2)", "d(place+0x3)", "d(main+0x4)"];
        let found = alarm(&format!("last words\n{}", stack(&frames)), &["fatal"]).unwrap();
        assert_eq!((found.error, found.function.as_deref()), (None, Some("place")));
        assert!(found.text.starts_with("last words\n") && found.text.ends_with("d(main+0x4)[0x7f]"));
        assert_eq!(alarm("fatal: no stack", &[]), None);
    }

    #[test]
    fn a_hang_is_where_all_samples_are_or_where_a_thread_waits_for_a_lock() {
        let samples = stack(&["d(next+0x1)", "d(spin+0x1)"]) + &stack(&["d(spin+0x2)"]);
        assert_eq!(function_of(&samples).as_deref(), Some("spin"));
        let threads =
            stack(&["d(idle+0x1)"]) + &stack(&["/lib/libc.so.6(pthread_mutex_lock+0x1)", "d(stuck+0x1)"]);
        assert_eq!(function_of(&threads).as_deref(), Some("stuck"));
    }

    #[test]
    fn a_sanitizers_report_has_its_error_and_its_first_stack() {
        let log = "==7==ERROR: AddressSanitizer: heap-use-after-free on address 0x60 at pc 0x7f\nREAD of size 4\n    \
                   #0 0x7f in __interceptor_strlen ../libsanitizer/x.inc:1\n    #1 0x7f in reader a.c:2\n\
                   freed by thread T0 here:\n    #0 0x7f in freer a.c:9\nSUMMARY: AddressSanitizer\nShadow bytes";
        let found = alarm(log, &[]).unwrap();
        assert_eq!(
            (found.error.as_deref(), found.function.as_deref()),
            (Some("heap-use-after-free"), Some("reader"))
        );
        assert!(found.text.contains("freer") && !found.text.contains("Shadow"));
    }
}
