//! How a line is cut into fields: at a delimiter, or by the widths of sacct's padded table.

use std::borrow::Cow;
use std::io::{Cursor, SeekFrom};

use super::COMMAND;
use super::align::Fields;
use super::columns::{is_id_column, is_known};

pub(crate) const JOB_KEYS: [&str; 4] = ["jobidraw", "jobid", "job id", "job_id"];

type Unquoter = csv::Reader<Cursor<Vec<u8>>>;

pub(crate) enum Layout {
    Delimited {
        delimiter: String,
        /// Where a spreadsheet may have put quotes around fields.
        unquoter: Option<Box<Unquoter>>,
    },
    Padded {
        /// In bytes, from the dashes under the header.
        widths: Vec<usize>,
        /// No editor has trimmed the lines, so a short one is broken off.
        has_full_lines: bool,
    },
}

fn field(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes.trim_ascii())
}

/// In a header in lower case: the signs between a key column and its neighbour, as `--delimiter` may be any text.
fn delimiter_in<'a>(header: &'a str, keys: &[&str]) -> Option<&'a str> {
    let is_sign = |c: char| !c.is_alphanumeric();
    let (place, name) = keys.iter().find_map(|name| Some((header.find(name)?, name)))?;
    let (before, after) = (&header[..place], &header[place + name.len()..]);
    let signs = match after.trim_start_matches(is_sign) {
        "" => &before[before.trim_end_matches(is_sign).len()..],
        rest => &after[..after.len() - rest.len()],
    };
    let signs = Some(signs.trim_matches([' ', '"'])).filter(|signs| !signs.is_empty())?;
    let first = &signs[..signs.chars().next()?.len_utf8()];
    // A spreadsheet's empty column doubles the delimiter.
    Some(if header.split(signs).any(|name| name.contains(first)) { first } else { signs })
}

/// Absent if a quote is still open.
fn unquote(reader: &mut Unquoter, text: &[u8]) -> Option<Fields<'static>> {
    *reader.get_mut() = Cursor::new([text, b"\n"].concat());
    reader.seek_raw(SeekFrom::Start(0), csv::Position::new()).ok()?;
    let mut record = csv::ByteRecord::new();
    reader.read_byte_record(&mut record).ok()?;
    let is_closed = !record.as_slice().ends_with(b"\n");
    is_closed.then(|| record.iter().map(|bytes| field(bytes).into_owned().into()).collect())
}

fn cut<'a>(mut rest: &'a [u8], widths: &[usize]) -> Fields<'a> {
    let next = |width: &usize| {
        // A number or a time that is too wide pushes the rest of its line to the right.
        let past = rest.iter().skip(*width).take_while(|byte| **byte != b' ').count();
        let (own, after) = rest.split_at(rest.len().min(width + past));
        rest = after.get(1..).unwrap_or_default();
        field(own)
    };
    widths.iter().map(next).collect()
}

impl Layout {
    fn delimited(delimiter: &str, header: &str) -> Layout {
        let may_be_quoted = [",", ";", "\t"].contains(&delimiter) || header.contains('"');
        let unquoter = (may_be_quoted && delimiter.len() == 1).then(|| {
            let mut builder = csv::ReaderBuilder::new();
            builder.has_headers(false).flexible(true).delimiter(delimiter.as_bytes()[0]);
            Box::new(builder.from_reader(Cursor::default()))
        });
        Layout::Delimited { delimiter: delimiter.into(), unquoter }
    }

    /// Absent if the line is not sacct's header.
    pub fn of_header(line: &str) -> Option<(Layout, Vec<String>)> {
        let (layout, names) = Layout::of_names(line, &JOB_KEYS)?;
        // A title may be the command itself, with its list of columns.
        let is_header = !line.to_ascii_lowercase().contains("sacct ")
            && names.iter().any(|name| is_id_column(name))
            && names.iter().filter(|name| is_known(name)).count() > 1;
        is_header.then_some((layout, names))
    }

    /// With the names of the columns, in lower case and without spaces, if the line is a header with one of the `keys`.
    pub fn of_names(line: &str, keys: &[&str]) -> Option<(Layout, Vec<String>)> {
        let line = line.to_ascii_lowercase();
        Some(match delimiter_in(&line, keys) {
            Some(delimiter) => {
                let mut layout = Layout::delimited(delimiter, &line);
                let names = layout.split(line.as_bytes())?;
                (layout, names.iter().map(|name| name.replace([' ', '_'], "")).collect())
            }
            None => {
                let padded = Layout::Padded { widths: Vec::new(), has_full_lines: false };
                let layout = if line.contains("  ") { padded } else { Layout::delimited(" ", "") };
                (layout, line.split_whitespace().map(String::from).collect())
            }
        })
    }

    pub fn has_delimiter(&self) -> bool {
        matches!(self, Layout::Delimited { .. })
    }

    pub fn delimiter(&self) -> &str {
        if let Layout::Delimited { delimiter, .. } = self { delimiter } else { " " }
    }

    /// Whether lists of nodes, partitions and resources could hold the delimiter, as free text always can.
    pub fn may_be_in_lists(&self) -> bool {
        matches!(self, Layout::Delimited { delimiter, .. } if delimiter.len() == 1 && !"|\t;".contains(delimiter))
    }

    /// Returns whether the line is the dashes under a padded header.
    pub fn take_rule(&mut self, line: &[u8]) -> bool {
        let Layout::Padded { widths, has_full_lines } = self else { return false };
        let is_rule = line.starts_with(b"-") && line.iter().all(|byte| b"- ".contains(byte));
        if is_rule {
            *widths = line.trim_ascii_end().split(|byte| *byte == b' ').map(<[u8]>::len).collect();
            *has_full_lines = line.ends_with(b" ");
        }
        is_rule
    }

    pub fn check(&self) -> Result<(), String> {
        match self {
            Layout::Padded { widths, .. } if widths.is_empty() => {
                Err(format!("the line of dashes under the header is missing; save the output of `{COMMAND}`"))
            }
            _ => Ok(()),
        }
    }

    /// Whether this line could be the last of a row.
    pub fn may_complete(&self, line: &[u8]) -> bool {
        match self {
            Layout::Delimited { delimiter, .. } => {
                line.contains(&b'"') || memchr::memmem::find(line, delimiter.as_bytes()).is_some()
            }
            Layout::Padded { .. } => true,
        }
    }

    /// Absent if the text is evidently not the whole row.
    pub fn split<'a>(&mut self, text: &'a [u8]) -> Option<Fields<'a>> {
        match self {
            Layout::Delimited { unquoter: Some(reader), .. } if text.contains(&b'"') => {
                // The reader would end the row at a line end outside quotes.
                let joined: Vec<u8> =
                    text.iter().map(|&byte| if byte == b'\n' { b' ' } else { byte }).collect();
                unquote(reader, &joined)
            }
            _ if text.trim_ascii().is_empty() => Some(Vec::new()),
            Layout::Padded { widths, has_full_lines } => {
                let is_short = *has_full_lines && text.len() + 1 < widths.iter().map(|width| width + 1).sum();
                (!is_short && !widths.is_empty()).then(|| cut(text, widths))
            }
            Layout::Delimited { .. } => Some(self.split_plainly(text)),
        }
    }

    /// Takes quotes for text.
    pub fn split_plainly<'a>(&self, text: &'a [u8]) -> Fields<'a> {
        match self {
            Layout::Padded { widths, .. } => cut(text, widths),
            Layout::Delimited { delimiter, .. } => {
                let mut from = 0;
                let ends = memchr::memmem::find_iter(text, delimiter).chain([text.len()]);
                ends.map(|end| field(&text[std::mem::replace(&mut from, end + delimiter.len())..end]))
                    .collect()
            }
        }
    }
}
