//! What the header says: which columns are read, and what each of the others can hold.

use std::borrow::Cow;

use super::align::{Fields, Shape, offsets};
use super::id::Id;
use super::values::{Cell, is_missing};
use super::{COMMAND, Wanted};

/// What is read of a row.
#[derive(Clone, Copy)]
pub(super) enum Role {
    Id,
    RawId,
    Submit,
    Eligible,
    Start,
    End,
    Elapsed,
    Limit,
    Size,
    /// A column that sacct fills for a job and leaves empty for a step.
    OfJobsOnly,
}

/// For each role in turn, the columns that serve it, the best first.
const SOURCES: [&[&str]; 10] = [
    &["jobid", "jobidraw"],
    &["jobidraw"],
    &["submit", "eligible"],
    &["eligible"],
    &["start"],
    &["end"],
    &["elapsedraw", "elapsed"],
    &["timelimitraw", "timelimit"],
    &["ncpus", "alloccpus", "reqcpus"],
    &["timelimitraw", "timelimit", "partition", "user"],
];

/// sacct escapes neither its delimiter nor a line end in these.
const FREE_TEXT: &[&str] = &[
    "jobname",
    "comment",
    "admincomment",
    "systemcomment",
    "constraints",
    "container",
    "extra",
    "licenses",
    "stderr",
    "stdin",
    "stdout",
    "submitline",
    "wckey",
    "workdir",
];

type Test = fn(&str) -> bool;

fn has_only(text: &str, signs: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_digit() || signs.contains(c))
}

fn is_date(text: &str) -> bool {
    let has_clock = text.contains(':') && text.matches(['-', '/', '.', ' ']).count() > 1;
    (is_missing(text) && !text.is_empty()) || has_clock || (text.len() > 8 && has_only(text, "."))
}

/// Columns by whose values a row with too many fields is lined up with its header.
const ANCHORS: [(&[&str], Test); 8] = [
    (&["jobid", "jobidraw"], |text| Id::parse(text).is_ok()),
    (&["submit", "eligible", "start", "end"], is_date),
    (&["elapsed", "cputime", "systemcpu", "totalcpu", "usercpu"], |text| {
        text.contains(':') && has_only(text, "-:.")
    }),
    (&["timelimit"], |text| is_missing(text) || (text.contains(':') && has_only(text, "-:"))),
    (&["timelimitraw"], |text| is_missing(text) || has_only(text, "")),
    (&["elapsedraw", "ncpus", "alloccpus", "reqcpus", "nnodes", "allocnodes", "reqnodes"], |text| {
        has_only(text, ".KM")
    }),
    (&["exitcode"], |text| text.contains(':') && has_only(text, ":")),
    (&["state"], |text| text.starts_with(|c: char| c.is_ascii_alphabetic())),
];

fn test_of(name: &str) -> Option<Test> {
    ANCHORS.iter().find(|(names, _)| names.contains(&name)).map(|(_, test)| *test)
}

pub(super) fn is_id_column(name: &str) -> bool {
    SOURCES[Role::Id as usize].contains(&name)
}

pub(super) fn is_known(name: &str) -> bool {
    test_of(name).is_some() || FREE_TEXT.contains(&name)
}

pub(super) struct Cells<'a>([Option<Cell<'a>>; SOURCES.len()]);

impl<'a> Cells<'a> {
    /// Absent if there is no such column.
    pub fn get(&self, role: Role) -> Option<Cell<'a>> {
        self.0[role as usize]
    }

    pub fn text(&self, role: Role) -> &'a str {
        self.get(role).map_or("", |(text, _)| text)
    }
}

pub(super) struct Columns {
    /// By role.
    places: [Option<(usize, &'static str)>; SOURCES.len()],
    details: Vec<Option<(usize, &'static str)>>,
    shapes: Vec<Shape>,
    /// Empty names at the end of the header, which `sacct -p` and spreadsheets leave.
    spare: usize,
    ends_with_free_text: bool,
}

impl Columns {
    pub fn named(names: &[String], may_split_lists: bool, wanted: Wanted) -> Result<Columns, String> {
        let spare = names.iter().rev().take_while(|name| name.is_empty()).count();
        let names = &names[..names.len() - spare];
        let find = |wanted: &&'static str| Some((names.iter().position(|name| name == wanted)?, *wanted));
        let places = SOURCES.map(|sources| sources.iter().find_map(find));
        let details = wanted.columns().iter().map(|sources| sources.iter().find_map(find)).collect();
        let has = |role: Role| places[role as usize].is_some();
        let has_run = has(Role::Elapsed) || (has(Role::Start) && has(Role::End));
        let needed = match wanted {
            Wanted::Records => &[(has(Role::Start), "Start"), (has_run, "End")][..],
            _ => &[(has(Role::Submit), "Submit"), (has_run, "Elapsed"), (has(Role::Size), "NCPUS")],
        };
        if let Some((_, what)) = needed.iter().find(|(is_there, _)| !is_there) {
            return Err(format!("there is no {what} column; save the output of `{}`", wanted.command()));
        }
        let shape = |name: &String| {
            // `CANCELLED by 0` has spaces, and `7_[1,3]` has commas.
            let is_list = test_of(name).is_none() || ["state", "jobid"].contains(&name.as_str());
            let may_split = FREE_TEXT.contains(&name.as_str()) || (may_split_lists && is_list);
            Shape { accepts: test_of(name).unwrap_or(|_| true), may_split }
        };
        let ends_with_free_text = names.last().is_some_and(|name| FREE_TEXT.contains(&&**name));
        Ok(Columns { places, details, shapes: names.iter().map(shape).collect(), spare, ends_with_free_text })
    }

    fn width(&self) -> usize {
        self.shapes.len()
    }

    pub fn has_id(&self, fields: &Fields) -> bool {
        let place = self.places[Role::Id as usize].map_or(0, |(place, _)| place);
        let shift = if place == 0 { 0 } else { fields.len().saturating_sub(self.width()) };
        fields.iter().skip(place).take(shift + 1).any(|field| Id::parse(field).is_ok())
    }

    /// Whether these are the first fields of a row, as far as an id in the first column can tell.
    pub fn begins_with_job(&self, fields: &Fields) -> bool {
        matches!(self.places[Role::Id as usize], Some((0, _))) && fields.len() > 1 && self.has_id(fields)
    }

    /// Whether fields that make no row continue the text that ended the row above.
    pub fn is_rest_of_last_row(&self, fields: &Fields) -> bool {
        let has_date =
            fields.iter().any(|field| is_date(field) && field.starts_with(|c: char| c.is_ascii_digit()));
        self.ends_with_free_text && !self.begins_with_job(fields) && !has_date
    }

    fn are_lined_up(&self, fields: &Fields) -> bool {
        let is_spare =
            |past: &[Cow<str>]| past.len() <= self.spare && past.iter().all(|field| field.is_empty());
        fields.get(self.width()..).is_some_and(is_spare)
    }

    pub fn fit(&self, fields: &Fields) -> bool {
        self.are_lined_up(fields) || offsets(&self.shapes, fields, self.spare > 0).is_some()
    }

    /// Of a row that fits. A value that holds the delimiter, as a constraint may, is joined again.
    pub fn details(&self, fields: &Fields, delimiter: &str) -> Result<Vec<Option<String>>, String> {
        let offsets = (!self.are_lined_up(fields)).then(|| offsets(&self.shapes, fields, self.spare > 0));
        let offsets = offsets.flatten().unwrap_or_default();
        let filled =
            fields.len() - fields.iter().rev().take(self.spare).take_while(|own| own.is_empty()).count();
        let start_of = |place: usize| match offsets.get(place).map(Vec::as_slice) {
            _ if offsets.is_empty() => Some(place),
            Some([offset]) => Some(place + offset),
            Some(_) => None,
            None => Some(filled.max(place)),
        };
        let mut texts = vec![None; self.details.len()];
        for (text, found) in texts.iter_mut().zip(self.details.iter().copied()) {
            let Some((place, name)) = found else { continue };
            let end = |start: usize| {
                if self.shapes[place].may_split { start_of(place + 1) } else { Some(start + 1) }
            };
            let span = start_of(place).and_then(|start| Some(start..end(start)?.max(start))).ok_or_else(|| {
                format!("more than one field could hold a delimiter, so {name} is ambiguous; give sacct --delimiter=';'")
            })?;
            *text = Some(fields[span].join(delimiter));
        }
        Ok(texts)
    }

    pub fn cells<'a>(&self, fields: &'a Fields) -> Result<Cells<'a>, String> {
        let miscount = || {
            format!("the header has {} fields, and this row has {}", self.width() + self.spare, fields.len())
        };
        if self.are_lined_up(fields) {
            return Ok(Cells(self.places.map(|found| found.map(|(place, name)| (&*fields[place], name)))));
        }
        let offsets = offsets(&self.shapes, fields, self.spare > 0).ok_or_else(miscount)?;
        let mut cells = Cells([None; SOURCES.len()]);
        for (role, found) in self.places.iter().enumerate() {
            let Some((place, name)) = *found else { continue };
            let mut values = offsets[place].iter().map(|offset| &*fields[place + offset]);
            let first = values.next().unwrap_or_default();
            let is_sure = values.all(|other| other == first);
            let is_step = || Id::parse(cells.text(Role::Id)).is_ok_and(|id| id.is_step());
            if !is_sure && role != Role::OfJobsOnly as usize && !is_step() {
                let cause = format!("more than one could hold a delimiter, so {name} is ambiguous");
                return Err(format!("{}; {cause}. Use `{COMMAND}`", miscount()));
            }
            cells.0[role] = is_sure.then_some((first, name));
        }
        Ok(cells)
    }
}
