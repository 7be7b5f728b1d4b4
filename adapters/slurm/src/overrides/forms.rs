//! The parameters that a scenario may set, and the form of each one's value.

use schedcheck_models::Seconds;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// From the first to the second.
    Number(u64, u64),
    /// A number of 16 bits, or no limit.
    Minutes,
    /// At least this long.
    Time(Seconds),
    OneOf(&'static [&'static str]),
    ExitCodes,
    /// Words that differ from release to release, so that Slurm must judge them.
    Options,
    /// One of the plugins that the Slurm under test has installed, with a name of this kind.
    Plugin(&'static str),
}

const SHORT: u64 = 65_533;
const LONG: u64 = u32::MAX as u64 - 2;
const YES_OR_NO: &[&str] = &["yes", "no", "up", "down", "true", "false", "1", "0"];

/// Policy only: none of these names a program, a path, a host or a port.
pub const ALLOWED: &[(&str, Form)] = &[
    ("AccountingStorageTRES", Form::OneOf(&["gres/gpu"])),
    ("AccountingStoreFlags", Form::Options),
    ("BlockSizes", Form::Options),
    ("CompleteWait", Form::Number(0, SHORT)),
    ("DebugFlags", Form::Options),
    ("DependencyParameters", Form::Options),
    ("EnforcePartLimits", Form::OneOf(&["all", "any", "yes", "no", "up", "down", "true", "false", "1", "0"])),
    ("FairShareDampeningFactor", Form::Number(1, SHORT)),
    ("FirstJobId", Form::Number(1, LONG)),
    ("JobRequeue", Form::Number(0, 1)),
    ("KillWait", Form::Number(0, SHORT)),
    ("MaxArraySize", Form::Number(0, 4_000_001)),
    ("MaxJobCount", Form::Number(1, LONG)),
    ("MaxJobId", Form::Number(1, LONG)),
    ("MaxNodeCount", Form::Number(1, SHORT)),
    ("MinJobAge", Form::Number(0, LONG)),
    ("OverTimeLimit", Form::Minutes),
    ("PreemptExemptTime", Form::Time(Seconds::ZERO)),
    ("PriorityCalcPeriod", Form::Time(Seconds(1))),
    ("PriorityDecayHalfLife", Form::Time(Seconds::ZERO)),
    ("PriorityFavorSmall", Form::OneOf(YES_OR_NO)),
    ("PriorityFlags", Form::Options),
    ("PriorityJobFactor", Form::OneOf(&["tier"])),
    ("PriorityMaxAge", Form::Time(Seconds::ZERO)),
    (
        "PriorityUsageResetPeriod",
        Form::OneOf(&["none", "now", "daily", "weekly", "monthly", "quarterly", "yearly"]),
    ),
    ("PriorityWeightJobSize", Form::Number(0, LONG)),
    ("PriorityWeightPartition", Form::Number(0, LONG)),
    ("PrologFlags", Form::Options),
    ("ReconfigFlags", Form::Options),
    ("RequeueExit", Form::ExitCodes),
    ("RequeueExitHold", Form::ExitCodes),
    ("ResvOverRun", Form::Minutes),
    ("ReturnToService", Form::Number(0, 2)),
    ("SchedulerParameters", Form::Options),
    ("SelectTypeParameters", Form::Options),
    ("SuspendTime", Form::Number(1, LONG)),
    ("TopologyParam", Form::Options),
    ("TrackWCKey", Form::OneOf(YES_OR_NO)),
    ("BurstBufferType", Form::Plugin("burst_buffer/")),
    ("JobSubmitPlugins", Form::Plugin("job_submit/")),
    ("MCSPlugin", Form::Plugin("mcs/")),
    ("PriorityType", Form::Plugin("priority/")),
    ("SchedulerType", Form::Plugin("sched/")),
    ("SelectType", Form::Plugin("select/")),
    ("SwitchType", Form::Plugin("switch/")),
    ("TopologyPlugin", Form::Plugin("topology/")),
];

fn is_unlimited(text: &str) -> bool {
    ["unlimited", "infinite"].iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// In any of C's bases, as Slurm reads it.
pub fn number(text: &str) -> Option<u64> {
    match text.to_ascii_lowercase().strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => u64::from_str_radix(text, if text.starts_with('0') { 8 } else { 10 }).ok(),
    }
}

pub fn minutes(text: &str) -> Option<Seconds> {
    if is_unlimited(text) {
        return Some(Seconds::UNLIMITED);
    }
    number(text).filter(|&minutes| minutes <= SHORT).map(Seconds::minutes)
}

/// In Slurm's forms, which have no units.
pub fn time(text: &str) -> Option<Seconds> {
    if is_unlimited(text) || text == "-1" {
        return Some(Seconds::UNLIMITED);
    }
    Seconds::parse_limit(text).ok().filter(|_| is_made_of(text, ":-") && !text.contains(char::is_alphabetic))
}

/// A list such as `1-9,18`.
pub fn exit_codes(text: &str) -> Option<Vec<u8>> {
    let mut codes = Vec::new();
    for part in text.split(',') {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        codes.extend(first.parse::<u8>().ok()?..=last.parse().ok()?);
    }
    Some(codes)
}

fn is_made_of(text: &str, signs: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
}

impl Form {
    /// An error says what to write.
    pub fn check(self, text: &str) -> Result<(), String> {
        let (fits, wanted) = match self {
            Form::Number(least, most) => (
                number(text).is_some_and(|number| (least..=most).contains(&number)),
                format!("a number from {least} to {most}"),
            ),
            Form::Minutes => (minutes(text).is_some(), format!("up to {SHORT} minutes, or UNLIMITED")),
            Form::Time(least) => {
                (time(text).is_some_and(|time| time >= least), "a time such as 90, 12:00:00 or 7-0".into())
            }
            Form::OneOf(words) => (
                words.iter().any(|word| text.eq_ignore_ascii_case(word)),
                format!("one of {}", words.join(", ")),
            ),
            Form::ExitCodes => (exit_codes(text).is_some(), "exit codes up to 255, such as 1-9,18".into()),
            Form::Options => (true, "words with commas between".into()),
            Form::Plugin(kind) => {
                let is_named = text.strip_prefix(kind).is_some_and(|name| is_made_of(name, "_"));
                return if is_named { Ok(()) } else { Err(format!("{kind}NAME")) };
            }
        };
        if fits && (matches!(self, Form::OneOf(_)) || is_made_of(text, "_=,.:-")) {
            Ok(())
        } else {
            Err(wanted)
        }
    }
}
