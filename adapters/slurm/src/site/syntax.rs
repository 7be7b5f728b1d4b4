//! The lines and `key=value` pairs of Slurm's configuration files.

use std::fmt;
use std::rc::Rc;

use schedcheck_models::{Hostlist, MAX_NODES, Seconds};

use super::{MAX_HOSTLIST_NAMES, Result, SiteError};

/// An included file is known by the line that includes it, because its path is the site's own.
#[derive(Debug, Clone)]
pub enum File {
    SlurmConf,
    GresConf,
    Included(Rc<Place>),
}

#[derive(Debug, Clone)]
pub struct Place {
    pub file: File,
    pub line: usize,
}

impl Place {
    pub fn error(&self, cause: impl fmt::Display) -> SiteError {
        SiteError(format!("{self}: {cause}"))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "line {}", self.line)?;
        match &self.file {
            File::SlurmConf => Ok(()),
            File::GresConf => f.write_str(" of gres.conf"),
            File::Included(place) => write!(f, " of the file included at {place}"),
        }
    }
}

/// A line together with those that continue it, without comments and escapes.
#[derive(Default)]
pub struct Line {
    pub text: String,
    pub number: usize,
    /// Where in the text each continuation begins.
    joints: Vec<usize>,
}

pub fn lines(text: &str) -> impl Iterator<Item = Line> + '_ {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut rows = text.lines().flat_map(|row| row.split('\r')).zip(1..);
    std::iter::from_fn(move || {
        let (row, number) = rows.next()?;
        let mut line = Line { number, ..Line::default() };
        let mut continues = line.append(row);
        while let Some((row, _)) = continues.then(|| rows.next()).flatten() {
            line.joints.push(line.text.len());
            continues = line.append(row);
        }
        Some(line)
    })
}

impl Line {
    /// Returns whether the next row continues this one. As in Slurm, quotes do not hide a `#`.
    fn append(&mut self, row: &str) -> bool {
        let mut chars = row.chars();
        while let Some(char) = chars.next().filter(|&char| char != '#') {
            if char != '\\' {
                self.text.push(char);
                continue;
            }
            let rest = chars.as_str();
            let after_blanks = rest.trim_start();
            if after_blanks.is_empty() || (after_blanks.len() < rest.len() && after_blanks.starts_with('#')) {
                return true;
            }
            self.text.extend(chars.next());
        }
        false
    }

    /// The path, if this is an `Include` line.
    pub fn include(&self) -> Option<&str> {
        let (word, path) = self.text.trim().split_once(char::is_whitespace)?;
        word.eq_ignore_ascii_case("include").then(|| path.trim().trim_matches('"'))
    }

    /// Each key with its value and its place.
    pub fn pairs<'a>(&'a self, file: &'a File) -> impl Iterator<Item = Result<(&'a str, &'a str, Place)>> {
        let mut rest = self.text.trim_start();
        std::iter::from_fn(move || {
            let text = Some(std::mem::take(&mut rest)).filter(|text| !text.is_empty())?;
            let offset = self.text.len() - text.len();
            let line = self.number + self.joints.partition_point(|&joint| joint <= offset);
            let place = Place { file: file.clone(), line };
            Some(pair(text).map_err(|cause| place.error(cause)).map(|(key, value, after)| {
                rest = after.trim_start();
                (key, value, place)
            }))
        })
    }
}

/// The key, the value, and what follows.
fn pair(text: &str) -> std::result::Result<(&str, &str, &str), &'static str> {
    let is_key_char = |char: char| char.is_ascii_alphanumeric() || "_.".contains(char);
    let (key, rest) = text.split_at(text.find(|char| !is_key_char(char)).unwrap_or(text.len()));
    let value = rest.trim_start().strip_prefix('=').filter(|_| !key.is_empty());
    let value =
        value.ok_or("expected Key=Value; a value with blanks in it needs double quotes")?.trim_start();
    let (value, after) = match value.strip_prefix('"') {
        Some(quoted) => {
            quoted.split_once('"').ok_or("a quote is never closed; write a # in a value as \\#")?
        }
        None => value.split_once(char::is_whitespace).unwrap_or((value, "")),
    };
    Ok((key, value.trim(), after))
}

/// A pair whose key Slurm knows.
#[derive(Debug, Clone)]
pub struct Setting {
    pub key: &'static str,
    pub value: Rc<str>,
    pub place: Place,
}

impl Setting {
    pub fn error(&self, cause: impl fmt::Display) -> SiteError {
        self.place.error(format_args!("{} {cause}", self.key))
    }

    pub fn is(&self, word: &str) -> bool {
        self.value.eq_ignore_ascii_case(word)
    }

    /// The parts between commas.
    pub fn items(&self) -> impl Iterator<Item = &str> {
        self.value.split(',').map(str::trim).filter(|item| !item.is_empty())
    }

    pub fn has(&self, word: &str) -> bool {
        self.items().any(|item| item.eq_ignore_ascii_case(word))
    }

    pub fn yes_or_no(&self) -> Result<bool> {
        let is_any = |words: [&str; 4]| words.iter().any(|word| self.is(word));
        let is_yes = is_any(["yes", "up", "true", "1"]);
        if is_yes || is_any(["no", "down", "false", "0"]) {
            Ok(is_yes)
        } else {
            Err(self.error("must be YES or NO"))
        }
    }

    /// Slurm takes a `k` after a number for 1,024.
    pub fn number(&self, most: u64) -> Result<u64> {
        let (digits, scale) =
            self.value.strip_suffix(['k', 'K']).map_or((&*self.value, 1), |digits| (digits, 1024));
        let number = digits.parse::<u64>().ok().and_then(|number| number.checked_mul(scale));
        let refuse = || self.error(format_args!("must be a whole number from 0 to {most}"));
        number.filter(|&number| number <= most).ok_or_else(refuse)
    }

    /// Slurm keeps these in whole minutes.
    pub fn minutes(&self) -> Result<Seconds> {
        let time = Seconds::parse_limit(if self.is("-1") { "unlimited" } else { &self.value }).ok();
        let time = time.filter(|&time| time == Seconds::UNLIMITED || time.0 <= i32::MAX as u64);
        let cause = "must be a time under 68 years, such as 90, 12:00:00 or 7-0, or UNLIMITED";
        time.map(|time| time.round_up(Seconds::minutes(1))).ok_or_else(|| self.error(cause))
    }

    pub fn hostlist(&self) -> Result<Hostlist> {
        self.names_in(&self.value)
    }

    /// The hostlist's own error would quote it.
    pub fn names_in(&self, text: &str) -> Result<Hostlist> {
        text.parse::<Hostlist>().map_err(|error| {
            if error.0.ends_with(" nodes") || error.0.ends_with(" names") {
                self.error(format_args!(
                    "has too many names: one list may have {MAX_NODES}, and all together {MAX_HOSTLIST_NAMES}"
                ))
            } else {
                self.error("is no list of names such as a[01-16],b3")
            }
        })
    }
}

/// A count of a GRES, where each of K, M, G, T and P is a power of 1,024.
pub fn scaled_count(text: &str) -> Option<u64> {
    let digits = text.trim_end_matches(|char: char| char.is_ascii_alphabetic());
    let power = ["", "k", "m", "g", "t", "p"]
        .iter()
        .position(|unit| text[digits.len()..].eq_ignore_ascii_case(unit))?;
    digits.parse::<u64>().ok()?.checked_mul(1 << (10 * power))
}
