//! A row as the record of what became of a job.

use std::collections::HashMap;

use schedcheck_models::{Hostlist, JobState, Measure, Name, Seconds};
use schedcheck_slurm::records::job_state;

use super::columns::{Cells, Role};
use super::detail::{asked_memory, resources};
use super::id::Id;
use super::values::{count, is_missing, length};
use crate::trace::Memory;

/// The columns, each with its other names.
pub(super) const COLUMNS: [&[&str]; 13] = [
    &["user", "uid"],
    &["account"],
    &["qos"],
    &["partition"],
    &["reservation"],
    &["priority"],
    &["state"],
    &["suspended"],
    &["nnodes", "allocnodes", "reqnodes"],
    &["nodelist"],
    &["reqmem"],
    &["reqtres"],
    &["alloctres"],
];

/// Slurm writes these for a number that it does not have.
const NO_VALUES: [u64; 2] = [u32::MAX as u64 - 1, u32::MAX as u64];

/// In seconds, as the row has them.
pub(super) struct Times {
    pub submit: Option<u64>,
    pub eligible: Option<u64>,
    pub start: Option<u64>,
    pub end: Option<u64>,
    pub elapsed: u64,
    pub limit: u64,
}

/// Who asks for a job, and where. What the file does not say is the empty name.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Owner {
    pub user: Name,
    pub account: Name,
    pub qos: Name,
    /// Several have commas between.
    pub partition: Name,
    pub reservation: Name,
}

/// Over all the job's nodes. Zero is unknown.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Size {
    pub nodes: u32,
    pub cpus: u32,
    pub gpus: u32,
    pub has_licenses: bool,
    pub mebibytes: u64,
}

/// Something of which a job got an amount that is far from what it asked for. A buffer has no measure.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Oddness {
    pub measure: Option<Measure>,
    pub asked: u64,
    pub given: u64,
}

/// Times count from 1970, in the site's own time zone.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Record {
    /// `j` and the id. The waiting tasks of an array go by the array's number.
    pub job: Name,
    pub number: Option<u32>,
    pub is_of_waiting_tasks: bool,
    pub owner: Owner,
    pub priority: Option<u32>,
    /// Absent if there is no such column.
    pub state: Option<JobState>,
    pub submit: Seconds,
    /// [`Seconds::MAX`] if it never was.
    pub eligible: Seconds,
    pub start: Option<Seconds>,
    pub end: Option<Seconds>,
    pub elapsed: Seconds,
    /// Absent if there is no such column.
    pub suspended: Option<Seconds>,
    pub limit: Seconds,
    pub size: Size,
    pub nodes: Hostlist,
    pub odd: Option<Box<Oddness>>,
}

/// Stands for the nodes of a job that ran, where no record names them.
pub(crate) fn unnamed_nodes() -> Hostlist {
    [Name::new("?")].into_iter().collect()
}

/// Jobs that had the same nodes share one list.
#[derive(Clone, Default)]
pub(crate) struct NodeLists(HashMap<Box<str>, Hostlist>);

impl NodeLists {
    pub fn get(&mut self, text: &str) -> Result<Hostlist, String> {
        if is_missing(text) || ["(null)", "None assigned"].iter().any(|word| word.eq_ignore_ascii_case(text))
        {
            return Ok(Hostlist::default());
        } else if let Some(known) = self.0.get(text) {
            return Ok(known.clone());
        }
        // The padded table cuts a long list.
        let nodes = if text.ends_with('+') { Ok(unnamed_nodes()) } else { text.parse::<Hostlist>() };
        let nodes = nodes.map_err(|error| error.to_string())?;
        self.0.insert(text.into(), nodes.clone());
        Ok(nodes)
    }
}

pub(crate) fn name_of(text: &str) -> Name {
    if text.is_empty() || text == "(null)" { Name::default() } else { Name::new(text) }
}

/// sacct adds `by` and a user to a cancelled job's, and its padded table cuts that.
pub(crate) fn state_of(text: &str) -> Result<JobState, String> {
    let word = text.split([' ', '+']).next().unwrap_or_default().to_ascii_uppercase();
    let whole = ["OUT_OF_MEMORY", "REQUEUE_HOLD", "CONFIGURING"]
        .into_iter()
        .find(|own| text.ends_with('+') && own.starts_with(&word));
    match whole.unwrap_or(&word) {
        "REVOKED" | "LAUNCH_FAILED" => Ok(JobState::Cancelled),
        "STOPPED" => Ok(JobState::Running),
        "REQUEUE_FED" | "EXPEDITING" => Ok(JobState::Pending),
        word => job_state(word).map_err(|_| format!("`{text}` is no state of a job")),
    }
}

fn amount(list: &[(String, u64)], name: &str) -> Option<u64> {
    list.iter().find(|(own, _)| own == name).map(|&(_, amount)| amount)
}

/// The first resource whose amount is large enough to have wrapped, and is not what was asked for.
fn oddness(asked: &[(String, u64)], given: &[(String, u64)]) -> Option<Oddness> {
    given.iter().find_map(|&(ref name, given)| {
        let measure = match name.split_once('/').unwrap_or((name, "")) {
            ("cpu", _) => Some(Measure::Cpus),
            ("mem", _) => Some(Measure::Memory),
            ("node", _) => Some(Measure::Nodes),
            ("gres", kind) => Some(Measure::Gres(kind.into())),
            ("license", kind) => Some(Measure::License(kind.into())),
            ("bb", _) => None,
            _ => return None,
        };
        let asked = amount(asked, name).unwrap_or(0);
        (asked != given && asked.max(given) >= 1 << 31 && !NO_VALUES.contains(&given)).then_some(Oddness {
            measure,
            asked,
            given,
        })
    })
}

#[derive(Clone, Default)]
pub(super) struct Records {
    pub all: Vec<Record>,
    lists: NodeLists,
}

impl Records {
    pub fn add(
        &mut self,
        id: Id,
        cells: &Cells,
        times: Times,
        texts: Vec<Option<String>>,
    ) -> Result<(), String> {
        let texts: [Option<&str>; COLUMNS.len()] = std::array::from_fn(|place| texts[place].as_deref());
        let [
            user,
            account,
            qos,
            partition,
            reservation,
            priority,
            state,
            suspended,
            count_of_nodes,
            nodes,
            memory,
            asked,
            given,
        ] = texts;
        let text = Option::unwrap_or_default;
        let own = cells.text(Role::Id);
        let own = match id {
            Id::Job(job) => job,
            Id::Waiting(_) => own.split('_').next().unwrap_or(own),
            _ => return Err(format!("`{own}` is cut short; run sacct with --parsable2")),
        };
        // A time that was never set may be printed as the start of 1970.
        let time = |time: Option<u64>| time.map(Seconds).filter(|&time| time > Seconds::days(1));
        let (start, state) =
            (time(times.start), state.filter(|own| !own.is_empty()).map(state_of).transpose()?);
        let is_resized = texts[6].is_some_and(|word| word.eq_ignore_ascii_case("resizing"));
        let is_open = state.is_some_and(JobState::is_active) && !is_resized;
        let derived = start.filter(|_| cells.get(Role::End).is_none() && state != Some(JobState::Pending));
        let end =
            time(times.end).or(derived.map(|start| start + Seconds(times.elapsed))).filter(|_| !is_open);
        let Some(submit) = time(times.submit).or(start).or(end) else { return Ok(()) };
        let eligible = match cells.get(Role::Eligible) {
            Some(_) => time(times.eligible).or(start).unwrap_or(Seconds::MAX),
            None => submit,
        };
        let (asked, given) = (resources(text(asked), "reqtres")?, resources(text(given), "alloctres")?);
        let either = |name| amount(&given, name).or(amount(&asked, name)).unwrap_or(0);
        let nodes = match nodes {
            Some(list) => self.lists.get(list)?,
            None if start.is_some() && (times.elapsed > 0 || is_open) => unnamed_nodes(),
            None => Hostlist::default(),
        };
        let narrow = |count: u64| u32::try_from(count).unwrap_or(0);
        let cpus = cells.get(Role::Size).map_or(Ok(either("cpu")), count)?;
        let node_count = count((text(count_of_nodes), "nnodes"))?.max(nodes.len() as u64);
        let mebibytes = match (either("mem"), asked_memory(text(memory))?) {
            (0, Some(Memory::PerCpu(each))) => each.saturating_mul(cpus),
            (0, Some(Memory::PerNode(each))) => each.saturating_mul(node_count),
            (0, Some(Memory::InAll(all))) | (all, _) => all,
        };
        let has_licenses = asked.iter().chain(&given).any(|(name, _)| name.starts_with("license/"));
        let [user, account, qos, partition, reservation] =
            [user, account, qos, partition, reservation].map(|own| name_of(text(own)));
        self.all.push(Record {
            job: Name::new(&format!("j{own}")),
            number: cells.text(Role::RawId).parse().ok(),
            is_of_waiting_tasks: matches!(id, Id::Waiting(_)),
            owner: Owner { user, account, qos, partition, reservation },
            priority: priority
                .filter(|own| !is_missing(own))
                .map(|own| count((own, "priority")).map(narrow))
                .transpose()?,
            state: if is_resized { Some(JobState::Pending) } else { state },
            submit,
            eligible,
            start,
            end,
            elapsed: Seconds(times.elapsed),
            suspended: suspended.map(|own| length((own, "suspended")).map(Seconds)).transpose()?,
            limit: if times.limit == 0 { Seconds::UNLIMITED } else { Seconds(times.limit) },
            size: Size {
                nodes: narrow(node_count),
                cpus: narrow(cpus),
                gpus: narrow(either("gres/gpu")),
                has_licenses,
                mebibytes,
            },
            nodes,
            odd: oddness(&asked, &given).map(Box::new),
        });
        Ok(())
    }
}
