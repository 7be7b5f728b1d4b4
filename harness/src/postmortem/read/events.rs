//! `sacctmgr show event`.

use std::path::Path;

use schedcheck_models::{InputError, Name};
use schedcheck_slurm::records::{commands, is_down};

use super::table::{Row, Table};
use super::{Progress, each_line};
use crate::postmortem::records::Event;
use crate::trace::MAX_TITLES;
use crate::trace::lines::flaw;

const NODE: [&str; 2] = ["nodename", "node name"];
const START: [&str; 2] = ["timestart", "start"];
const END: [&str; 2] = ["timeend", "end"];

/// Absent for an event of the whole cluster, or of a node that only sleeps.
fn event(row: &Row) -> Result<Option<Event>, String> {
    let (node, state) = (row.text(&NODE), row.text(&["state"]));
    if node.is_empty() || !state.is_empty() && is_down(state).is_none() {
        return Ok(None);
    } else if node.ends_with('+') {
        return Err(format!("`{node}` is cut short; run sacctmgr with -P"));
    } else if row.get(&END).is_none() {
        return Err(format!("there is no End column; save the output of `{}`", commands::EVENTS));
    }
    let node: Name = node.parse().map_err(|error| format!("{error}"))?;
    let start = row.time(&START)?.ok_or("the event has no start")?;
    Ok(Some(Event { node, start, end: row.time(&END)?, is_down: is_down(state) }))
}

pub(super) fn read(file: &Path, progress: Progress) -> Result<Vec<Event>, InputError> {
    let (mut table, mut events) = (None, Vec::new());
    each_line(file, progress, |number, line| {
        let text = String::from_utf8_lossy(line);
        match (Table::of_header(&text, &NODE, &START).filter(|_| !text.contains("sacctmgr ")), &mut table) {
            (Some(header), _) => table = Some(header),
            (None, None) => return Ok(number as u64 <= MAX_TITLES),
            (None, Some(_)) if text.starts_with('#') => {}
            (None, Some(table)) => {
                let read = table.row(&text).and_then(|row| row.as_ref().map_or(Ok(None), event));
                events.extend(read.map_err(flaw(number, line))?);
            }
        }
        Ok(true)
    })?;
    if table.is_none() {
        let cause =
            format!("it has no header with NodeName and Start; save the output of `{}`", commands::EVENTS);
        return Err(InputError::new(file, cause));
    }
    // Of two exports that have one event, the later may have its end.
    events.sort_unstable_by_key(|own: &Event| (own.node, own.start, std::cmp::Reverse(own.end)));
    events.dedup_by_key(|own| (own.node, own.start));
    Ok(events)
}
