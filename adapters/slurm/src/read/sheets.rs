//! Every field that `scontrol` shows, as opaque text for twins.

use std::collections::BTreeSet;

use schedcheck_models::{FieldValue, Name, Role, Scope, Seconds, Sheet, SheetField, Subject};

use super::{Snapshot, records};
use crate::names::Names;
use crate::spelling::EPOCH;

/// By the first key of a record. A field that is not listed is a setting.
#[rustfmt::skip]
const ROLES: &[(&str, Role, &[&str])] = &[
    ("JobId", Role::Fate, &["JobState", "NodeList", "BatchHost", "Nodes", "CPU_IDs", "Mem", "GRES", "JOB_GRES", "Restarts"]),
    ("JobId", Role::Note, &[
        "SubmitTime", "EligibleTime", "AccrueTime", "SuspendTime", "PreemptTime", "PreemptEligibleTime", "ResizeTime",
        "ExitCode", "DerivedExitCode", "Comment", "AdminComment", "SystemComment", "Extra", "MailUser", "MailType",
        "TRES", "ReqTRES", "AllocTRES", "LicensesAlloc", "StdErr", "StdIn", "StdOut", "Command", "WorkDir",
    ]),
    ("JobId", Role::Serial, &["ArrayJobId", "Priority"]),
    // The views have the start and the end of a run. Which record holds a waiting task is Slurm's own affair.
    ("JobId", Role::Passing, &[
        "JobId", "ArrayTaskId", "SLUID", "Reason", "RunTime", "SecsPreSuspend", "StartTime", "EndTime", "LastSchedEval",
        "Scheduler", "SchedNodeList", "AllocNode:Sid", "SubmitLine", "HetJobId", "HetJobIdSet",
    ]),
    ("NodeName", Role::Count, &["CPUAlloc", "AllocMem", "GresUsed", "AllocTRES", "Owner", "MCS_label"]),
    ("NodeName", Role::Note, &["State", "Reason", "Extra"]),
    // The adapter itself writes the comment.
    ("NodeName", Role::Passing, &[
        "CPULoad", "FreeMem", "OS", "Arch", "Version", "BootTime", "SlurmdStartTime", "LastBusyTime", "ReservationName",
        "Comment",
    ]),
    ("PartitionName", Role::Count, &["TotalCPUs", "TotalNodes", "TRES"]),
    ("ReservationName", Role::Fate, &["Nodes", "NodeName", "CoreIDs", "StartTime", "EndTime"]),
    ("ReservationName", Role::Count, &["NodeCnt", "CoreCnt", "TRES"]),
    // It follows from the start and the end, which may be a little apart.
    ("ReservationName", Role::Passing, &["Duration"]),
    ("ReservationName", Role::Note, &["State"]),
    ("LicenseName", Role::Count, &["Used", "Free", "Reserved"]),
    ("LicenseName", Role::Passing, &["LastUpdate"]),
    ("ClusterName", Role::Passing, &["SharesRaw/Norm/Level/Factor", "UsageRaw/Norm/Efctv", "Lft"]),
    ("QOS", Role::Passing, &["UsageRaw"]),
];

/// The ways of saying that there is no value.
const NOTHING: [&str; 6] = ["", "(null)", "N/A", "n/a", "None", "Unknown"];

fn has_meaning(key: &str, text: &str, all: &[(&str, String)]) -> bool {
    let has = |wanted: &str, text: &str| all.iter().any(|(key, value)| *key == wanted && value == text);
    let is_in = |state: &str| has("JobState", state);
    match key {
        "NumTasks" if text == "0" || is_in("CANCELLED") => false,
        // A job that starts at once, or that waits for its array's throttle, has it only if a pass saw it eligible.
        "AccrueTime" if !is_in("PENDING") || has("EligibleTime", "Unknown") => false,
        _ => !NOTHING.contains(&text),
    }
}

/// A word that does not begin as a key does continues the value before it.
fn pairs(line: &str) -> Vec<(&str, String)> {
    let mut pairs: Vec<(&str, String)> = Vec::new();
    for word in line.split(' ').filter(|word| !word.is_empty()) {
        let pair = word.split_once('=').filter(|(key, _)| key.starts_with(|c: char| c.is_ascii_uppercase()));
        match (pair, pairs.last_mut()) {
            (Some((key, value)), _) => pairs.push((key, value.into())),
            (None, Some((_, value))) => *value += &format!(" {word}"),
            (None, None) => {}
        }
    }
    pairs
}

/// `N(2)` is a limit and its use. The views have the counters that do not depend on a timer.
fn without_use(value: &str) -> String {
    let mut parts = value.split('(');
    let first = parts.next().into_iter();
    first.chain(parts.map(|part| part.split_once(')').map_or("", |(_, rest)| rest))).collect()
}

/// `afterok:7(unfulfilled)` names a job by its number, which differs between twins.
fn with_job_names(dependency: &str, shown: &Snapshot) -> String {
    let named = |part: &str| {
        let digits = part.find(|c: char| !c.is_ascii_digit()).unwrap_or(part.len());
        let job = part[..digits].parse().ok().and_then(|number: u32| {
            let own = shown.handles.iter().filter(|(_, handle)| handle.id.number == number);
            own.map(|(&job, _)| job).min().or(shown.by_number.get(&number).copied())
        });
        job.map_or(part.into(), |job| format!("{job}{}", &part[digits..]))
    };
    dependency.split(':').map(named).collect::<Vec<_>>().join(":")
}

/// Slurm reads commas and semicolons alike, and saves the one for the other. It orders a list as it likes.
fn sorted(list: &str) -> String {
    Vec::from_iter(BTreeSet::from_iter(list.split([',', ';']))).join(",")
}

fn value_of(kind: &str, key: &str, text: &str, shown: &Snapshot) -> FieldValue {
    let is_time = key.ends_with("Time") || key == "Deadline";
    if let Some(since_zero) =
        text.parse::<u64>().ok().and_then(|time| time.checked_sub(EPOCH)).filter(|_| is_time)
    {
        return FieldValue::Instant { at: Seconds(since_zero).min(Seconds::MAX) };
    }
    FieldValue::Text(match (kind, key) {
        ("JobId", "Dependency") => sorted(&with_job_names(text, shown)),
        ("JobId", "Licenses" | "Partition") => sorted(text),
        // A range of one is shown in either way.
        ("JobId", "NumNodes") => {
            text.split_once('-').filter(|(least, most)| least == most).map_or(text, |(own, _)| own).into()
        }
        // Until the node has registered, it has no indices to list.
        ("NodeName", "GresUsed") => text.replace("(IDX:N/A)", ""),
        // Who set it, and when.
        ("NodeName", "Reason") => text.split(" [").next().unwrap_or_default().into(),
        // These are worked out anew, or by a timer.
        ("NodeName", "State") => {
            let is_lasting =
                |flag: &&str| !["PLANNED", "RESERVED", "MAINTENANCE", "NOT_RESPONDING"].contains(flag);
            Vec::from_iter(text.trim_end_matches('*').split('+').filter(is_lasting)).join("+")
        }
        ("ClusterName" | "QOS", _) => without_use(text),
        _ => text.into(),
    })
}

fn subjects(pairs: &[(&str, String)], shown: &Snapshot, names: &Names) -> Vec<Subject> {
    let name = |wanted: &str| {
        let (_, value) = pairs.iter().find(|(key, value)| *key == wanted && !value.is_empty())?;
        Some(names.original(value.split('(').next()?))
    };
    let (kind, first) = &pairs[0];
    let subject = match *kind {
        "JobId" => {
            let own = shown.records.iter().filter(|(number, _)| number.to_string() == *first);
            let aside = shown.asides.iter().position(|number| number.to_string() == *first);
            let aside = aside.map(|place| Name::new(&format!("aside-{place}")));
            return own.map(|&(_, job)| job).chain(aside).map(Subject::Job).collect();
        }
        "NodeName" => Some(Subject::Node(Name::new(first))),
        "PartitionName" => name(kind).map(Subject::Partition),
        "ReservationName" => name(kind).map(Subject::Reservation),
        "LicenseName" => name(kind).map(Subject::License),
        "ClusterName" => {
            Some(Subject::Scope(Scope { qos: None, account: name("Account"), user: name("UserName") }))
        }
        "QOS" => Some(Subject::Scope(Scope { qos: name(kind), account: None, user: None })),
        _ => None,
    };
    subject.into_iter().collect()
}

pub fn sheets(shown: &Snapshot, names: &Names) -> Vec<Sheet> {
    let mut sheets = Vec::new();
    for line in records(&shown.text) {
        // A QOS lists its accounts and users only once they have had a job.
        let pairs = pairs(line.split(" Account Limits=").next().unwrap_or_default());
        let Some(&(kind, _)) = pairs.first() else { continue };
        let mut fields: Vec<SheetField> = Vec::new();
        for (key, text) in pairs.iter().filter(|(key, text)| has_meaning(key, text, &pairs)) {
            let row = ROLES.iter().find(|(of, _, keys)| *of == kind && keys.contains(key));
            let (role, value) = (row.map_or(Role::Setting, |row| row.1), value_of(kind, key, text, shown));
            match fields.iter_mut().find(|field| field.name == *key) {
                Some(field) => field.value = FieldValue::Text(format!("{} {value}", field.value)),
                None => fields.push(SheetField { name: key.to_string(), role, value }),
            }
        }
        let own = subjects(&pairs, shown, names).into_iter();
        sheets.extend(own.map(|subject| Sheet { subject, fields: fields.clone() }));
    }
    sheets
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_has_its_role_and_nothing_that_differs_between_twins() {
        let text = "JobId=8 SubmitLine=sbatch --nice=1 x SubmitTime=1577836860 Dependency=afterok:7(unfulfilled) \
                    Nice=1 Features=(null) Nodes=n1 CPU_IDs=0 Nodes=n2 CPU_IDs=1\n\
                    QOS=q(2) GrpTRES=cpu=4(2),mem=N(0) Account Limits= a={MaxJobsPA=N(1)}";
        let mut shown = Snapshot { text: text.into(), records: vec![(8, "b".into())], ..Snapshot::default() };
        shown.by_number.insert(7, "a".into());
        let line = |sheet: &Sheet| {
            let fields = sheet.fields.iter().map(|own| format!("{} {}={}", own.role, own.name, own.value));
            format!("{}: {}", sheet.subject, fields.collect::<Vec<_>>().join("; "))
        };
        assert_eq!(
            Vec::from_iter(sheets(&shown, &Names::default()).iter().map(line)),
            [
                "job b: passing JobId=8; passing SubmitLine=sbatch --nice=1 x; note SubmitTime=1m; \
                 setting Dependency=afterok:a(unfulfilled); setting Nice=1; fate Nodes=n1 n2; fate CPU_IDs=0 1",
                "QOS q: setting QOS=q; setting GrpTRES=cpu=4,mem=N"
            ]
        );
    }
}
