//! What the accounting clients print, as records. An error is output that cannot be read.

use std::str::FromStr;

use schedcheck_models::{Charge, Hostlist, JobRecord, Name, NodeEvent, Period, Rollup, Seconds};

use crate::dialect::Dialect;
use crate::names::Names;
use crate::read::{Read, job_state};
use crate::spelling::EPOCH;

pub const JOB_FIELDS: &str = "JobID,JobName,State,Start,End,NodeList,AllocCPUS,Account,User";
pub const CHARGES: (&str, &str) = ("AccountUtilizationByUser", "Account,Login,Used");
pub const EVENT_FIELDS: &str = "NodeName,Start,End";

/// The two reports on a period, with their columns.
pub fn reports(dialect: &Dialect) -> [(&'static str, String); 2] {
    let planned = dialect.planned_column;
    [
        ("Utilization", format!("Reported,Allocated,Down,PlannedDown,{planned},Idle,Overcommitted")),
        (CHARGES.0, CHARGES.1.into()),
    ]
}

/// The lines that have fields. The others are prompts and headings.
fn rows(output: &str) -> impl Iterator<Item = Vec<&str>> {
    let lines =
        output.lines().map(|line| line.trim_start_matches("sacctmgr: ").trim_start_matches("sreport: "));
    lines.filter(|line| line.contains('|')).map(|line| line.split('|').collect())
}

fn unreadable<T>(row: &[&str]) -> Read<T> {
    Err(format!("an unreadable `{}`", row.join("|")))
}

fn parse<T: FromStr>(text: &str) -> Read<T> {
    text.parse().or_else(|_| unreadable(&[text]))
}

fn time(text: &str) -> Read<Option<Seconds>> {
    match text {
        "Unknown" | "None" => Ok(None),
        _ => parse(text).map(|time: u64| Some(Seconds(time.saturating_sub(EPOCH)))),
    }
}

pub fn events(output: &str) -> Read<Vec<NodeEvent>> {
    let event = |row: Vec<&str>| match row[..] {
        [node, start, end] => match time(start)? {
            Some(start) => Ok(NodeEvent { node: parse(node)?, start, end: time(end)? }),
            None => unreadable(&row),
        },
        _ => unreadable(&row),
    };
    rows(output).map(event).collect()
}

/// A record that stands for several tasks of an array, none of which has run, is left out. `AllocTRES` may follow
/// the usual fields.
pub fn records(output: &str, names: &Names) -> Read<Vec<JobRecord>> {
    let record = |row: Vec<&str>| {
        let [id, name, state, start, end, nodes, cpus, account, user, ref resources @ ..] = row[..] else {
            return unreadable(&row);
        };
        let (name, start) = (names.original(name), time(start)?);
        // A billing of zero is left out of the list.
        let billing =
            |list: &&str| list.split(',').find_map(|own| own.strip_prefix("billing=")).map_or(Ok(0), parse);
        Ok(JobRecord {
            job: id.split_once('_').map_or(name, |(_, task)| Name::new(&format!("{name}_{task}"))),
            // A cancelled job's state goes on with `by` and a user.
            state: job_state(state.split(' ').next().unwrap_or_default())?,
            start,
            end: time(end)?,
            nodes: if nodes == "None assigned" { Hostlist::default() } else { parse(nodes)? },
            cpus: parse(cpus)?,
            billing: resources.first().filter(|list| !list.is_empty()).map(billing).transpose()?,
            account: names.original(account),
            user: names.original(user),
        })
    };
    rows(output).filter(|row| !row[0].contains('[')).map(record).collect()
}

/// `output` has both of the reports for each period, each under a row of titles.
pub fn rollups(periods: &[Period], output: &str, log: &str, names: &Names) -> Read<Vec<Rollup>> {
    let mut rollups: Vec<Rollup> = Vec::new();
    for row in rows(output) {
        match (&row[..], rollups.last_mut()) {
            (["Reported", ..], _) => rollups.push(Rollup::default()),
            // A row without a user is an account's total.
            (["Account", "Login", _] | [_, "", _], _) => {}
            (&[account, user, used], Some(rollup)) => {
                let (account, user) = (names.original(account.trim()), names.original(user));
                rollup.charges.push(Charge { account, user, used: parse(used)?, billed: None });
            }
            (&[reported, allocated, down, planned_down, planned, idle, overcommitted], Some(rollup)) => {
                (rollup.reported, rollup.allocated) = (parse(reported)?, parse(allocated)?);
                (rollup.down, rollup.planned_down) = (parse(down)?, parse(planned_down)?);
                (rollup.planned, rollup.idle) = (parse(planned)?, parse(idle)?);
                rollup.overcommitted = parse(overcommitted)?;
            }
            _ => return unreadable(&row),
        }
    }
    if rollups.len() != periods.len() {
        return Err(format!("{} reports for {} periods in `{output}`", rollups.len(), periods.len()));
    }
    for (hour, complaint) in log.lines().filter_map(complaint) {
        let of_hour = periods.iter().zip(&mut rollups).filter(|(period, _)| period.overlaps(hour));
        of_hour.for_each(|(_, rollup)| rollup.complaints.push(complaint.to_string()));
    }
    Ok(rollups)
}

/// `output` has the report of [`CHARGES`] on billing for each rollup, under a row of titles.
pub fn add_billing(rollups: &mut [Rollup], output: &str, names: &Names) -> Read<()> {
    let rows: Vec<_> = rows(output).collect();
    let reports: Vec<_> = rows.split(|row| row[..2] == ["Account", "Login"]).skip(1).collect();
    if reports.len() != rollups.len() {
        return Err(format!("{} reports for {} periods in `{output}`", reports.len(), rollups.len()));
    }
    for (Rollup { charges, .. }, report) in rollups.iter_mut().zip(reports) {
        charges.iter_mut().for_each(|charge| charge.billed = Some(0));
        for row in report.iter().filter(|row| !row[1].is_empty()) {
            let [account, user, billed] = row[..] else { return unreadable(row) };
            let (account, user) = (names.original(account.trim()), names.original(user));
            let billed = Some(parse(billed)?);
            match charges.iter_mut().find(|charge| (charge.account, charge.user) == (account, user)) {
                Some(charge) => charge.billed = billed,
                None => charges.push(Charge { account, user, used: 0, billed }),
            }
        }
    }
    Ok(())
}

/// A line of slurmdbd's log that tells of too much time on the CPUs, which are resource 1.
fn complaint(line: &str) -> Option<(Period, &str)> {
    let (text, rest) = line[line.find("We have more ")?..].split_once(" for cluster ")?;
    let start = rest.split_once(" from ")?.1.split_once(' ')?.0;
    rest.contains(" tres 1 ").then_some((Period::hour_of(time(start).ok()??), text))
}
