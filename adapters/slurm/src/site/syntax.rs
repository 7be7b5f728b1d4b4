//! The lines and `key=value` pairs of Slurm's configuration files.

use super::place::{File, Place, Result};

/// A line together with those that continue it, without comments and escapes.
#[derive(Clone, Default)]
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

    /// Each key with its value, if anything follows the `=`, and its place.
    pub fn pairs<'a>(
        &'a self,
        file: &'a File,
    ) -> impl Iterator<Item = Result<(&'a str, Option<&'a str>, Place)>> {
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
fn pair(text: &str) -> std::result::Result<(&str, Option<&str>, &str), &'static str> {
    let is_key_char = |char: char| char.is_ascii_alphanumeric() || "_.".contains(char);
    let (key, rest) = text.split_at(text.find(|char| !is_key_char(char)).unwrap_or(text.len()));
    let value = rest.trim_start().strip_prefix('=').filter(|_| !key.is_empty());
    let value =
        value.ok_or("expected Key=Value; a value with blanks in it needs double quotes")?.trim_start();
    if value.is_empty() {
        return Ok((key, None, ""));
    }
    let (value, after) = match value.strip_prefix('"') {
        Some(quoted) => {
            quoted.split_once('"').ok_or("a quote is never closed; write a # in a value as \\#")?
        }
        None => value.split_once(char::is_whitespace).unwrap_or((value, "")),
    };
    Ok((key, Some(value.trim()), after))
}
