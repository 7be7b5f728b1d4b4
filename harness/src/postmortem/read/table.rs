//! The tables of squeue and sacctmgr, in the layouts that sacct's may have.

use schedcheck_models::Seconds;

use crate::trace::sacct::date::{Dates, Unread};
use crate::trace::sacct::layout::Layout;
use crate::trace::sacct::values::is_missing;

pub(super) struct Table {
    layout: Layout,
    names: Vec<String>,
    has_rule: bool,
}

pub(super) struct Row<'a> {
    names: &'a [String],
    cells: Vec<String>,
}

impl Table {
    /// Absent unless the line names one of the `keys` and one of the `others`.
    pub fn of_header(line: &str, keys: &[&str], others: &[&str]) -> Option<Table> {
        let (layout, names) = Layout::of_names(line, keys)?;
        // squeue heads a column `NODELIST(REASON)`.
        let names = Vec::from_iter(names.iter().map(|name| name.replace(['_', '(', ')'], "")));
        let has = |wanted: &[&str]| names.iter().any(|name| wanted.contains(&name.as_str()));
        (has(keys) && has(others)).then_some(Table { layout, names, has_rule: false })
    }

    /// squeue's own columns are parted only by spaces, which a job's name and its reason may hold too.
    fn words(&self, line: &str) -> Vec<String> {
        let last =
            line.rfind(" (").filter(|_| self.names.last().is_some_and(|name| name == "nodelistreason"));
        let (line, reason) = line.split_at(last.unwrap_or(line.len()));
        let mut words =
            Vec::from_iter(line.split_whitespace().chain(last.map(|_| reason.trim())).map(String::from));
        let free = self.names.iter().position(|name| name == "name").unwrap_or(self.names.len() - 1);
        if let Some(extra) = words.len().checked_sub(self.names.len()) {
            let joined = words[free..=free + extra].join(" ");
            words.splice(free..=free + extra, [joined]);
        }
        words
    }

    /// Absent for a line that is empty, or of dashes.
    pub fn row(&mut self, line: &str) -> Result<Option<Row<'_>>, String> {
        if self.layout.take_rule(line.as_bytes()) {
            self.has_rule = true;
            return Ok(None);
        }
        let cells: Vec<String> = match self.layout.delimiter() {
            " " if !self.has_rule => self.words(line),
            " " => self.layout.split_plainly(line.as_bytes()).into_iter().map(Into::into).collect(),
            _ => self
                .layout
                .split(line.as_bytes())
                .ok_or("a quote is left open")?
                .into_iter()
                .map(Into::into)
                .collect(),
        };
        let (named, found) =
            (self.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1), cells.len());
        // A reason comes last, and may hold the delimiter.
        let fits = found == named
            || found > named
                && (self.names[named - 1] == "reason" || cells[named..].iter().all(String::is_empty));
        if cells.iter().all(String::is_empty) {
            Ok(None)
        } else if fits {
            Ok(Some(Row { names: &self.names, cells }))
        } else {
            Err(format!("the header has {named} fields, and this row has {found}"))
        }
    }
}

impl Row<'_> {
    /// Of the first column that has one of these names.
    pub fn get(&self, names: &[&str]) -> Option<&str> {
        let place = names.iter().find_map(|wanted| self.names.iter().position(|name| name == wanted))?;
        self.cells.get(place).map(String::as_str)
    }

    pub fn text(&self, names: &[&str]) -> &str {
        self.get(names).filter(|text| *text != "(null)").unwrap_or_default()
    }

    /// Of the last column that has this name.
    pub fn last(&self, name: &str) -> &str {
        self.names.iter().rposition(|own| own == name).map_or("", |place| &self.cells[place])
    }

    pub fn time(&self, names: &[&str]) -> Result<Option<Seconds>, String> {
        // A long enough limit ends after the year 9999.
        let is_far = |text: &str| {
            text.split_once('-').is_some_and(|(year, _)| year.len() > 4 && year.parse::<u32>().is_ok())
        };
        Some(self.text(names)).filter(|text| !is_missing(text) && !is_far(text)).map(time).transpose()
    }
}

pub(super) fn time(text: &str) -> Result<Seconds, String> {
    Dates::default().seconds(text).map(Seconds).map_err(|unread| match unread {
        Unread::NeedsOrder => {
            format!("`{text}` could have the day or the month first; write it as 2024-01-31T13:00:00")
        }
        Unread::Wrong(cause) => cause.replace("run sacct", "collect it"),
    })
}
