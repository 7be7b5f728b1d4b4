//! Reads a daemon's log as it starts: what it objects to, and which setting it means.

use std::collections::HashSet;

use schedcheck_models::Hostlist;
use schedcheck_sandbox::namespaces::RUN;

use crate::site::{AsWritten, Pair};

/// A row, and a pair of it.
pub type Spot = (usize, usize);

const LEVELS: [&str; 3] = ["fatal: ", "error: ", "warning: "];
const PARSE_ERROR: &str = "Parse error in file ";
/// Too common in Slurm's sentences to point to a setting.
const EVERYDAY: [&str; 14] = [
    "nodename",
    "partitionname",
    "nodes",
    "name",
    "state",
    "default",
    "file",
    "type",
    "count",
    "port",
    "qos",
    "user",
    "flags",
    "none",
];

/// Each begins with its level. One that quotes a line of a file keeps only the file and the number, with the cause.
pub fn messages(log: &str) -> Vec<String> {
    let mut all: Vec<String> = Vec::new();
    for line in log.lines().filter(|line| !line.contains("debug")) {
        let lower = line.to_ascii_lowercase();
        let start = LEVELS.iter().filter_map(|level| lower.find(level)).min();
        let objects = || super::IGNORING.iter().chain(&["deprecat"]).any(|sign| lower.contains(sign));
        let Some(start) = start.or_else(|| objects().then(|| line.find(' ').map_or(0, |end| end + 1))) else {
            continue;
        };
        let message = line[start..].trim().replace(&format!("{RUN}/"), "");
        match (message.split_once(PARSE_ERROR), all.last_mut()) {
            (Some((_, rest)), Some(cause)) if !stops_parsing(cause) => {
                *cause += &format!(" ({PARSE_ERROR}{})", rest.split(':').next().unwrap_or_default())
            }
            (Some((_, rest)), _) => {
                all.push(format!("({PARSE_ERROR}{})", rest.split(':').next().unwrap_or_default()))
            }
            _ => all.push(message),
        }
    }
    all
}

pub fn stops_parsing(message: &str) -> bool {
    message.contains(PARSE_ERROR) || is_unknown_key(message)
}

pub fn is_unknown_key(message: &str) -> bool {
    message.contains("unrecognized key")
}

pub fn spots(written: &AsWritten) -> impl Iterator<Item = Spot> {
    written.rows.iter().enumerate().flat_map(|(row, own)| (0..own.pairs.len()).map(move |pair| (row, pair)))
}

fn row_of(message: &str, written: &AsWritten) -> Option<usize> {
    let (file, number) = message.split_once(PARSE_ERROR)?.1.trim_end_matches(')').split_once(" line ")?;
    let mut rows = (0..written.rows.len()).filter(|&row| written.rows[row].file == file);
    rows.nth(number.parse::<usize>().ok()?.checked_sub(1)?)
}

pub fn words(message: &str) -> HashSet<String> {
    let words = message.split(|c: char| !c.is_ascii_alphanumeric() && !"_/".contains(c));
    words.map(str::to_ascii_lowercase).collect()
}

/// Whether the words hold an option or a plugin of a list.
pub fn holds_item(words: &HashSet<String>, item: &str) -> bool {
    let name = item.split('=').next().unwrap_or_default().to_ascii_lowercase();
    let is_telling = name.contains(['/', '_']) || name.len() > 7;
    is_telling
        && name.contains(char::is_alphabetic)
        && words.iter().any(|word| *word == name || word.ends_with(&format!("/{name}")))
}

/// The settings that a message may mean, the likeliest first.
pub fn named(message: &str, written: &AsWritten) -> Vec<Spot> {
    let (words, row) = (words(message), row_of(message, written));
    let rank = |&(own, pair): &Spot| {
        let pair: &Pair = &written.rows[own].pairs[pair];
        let key = pair.key.to_ascii_lowercase();
        let has_key = words.contains(&key) && (is_unknown_key(message) || !EVERYDAY.contains(&&*key));
        let has_item = written.rows[own].is_general() && pair.items().any(|item| holds_item(&words, item));
        match (row.map(|row| row == own), has_key, has_item) {
            (Some(false), ..) | (None, false, false) => None,
            _ => Some((!has_key, !has_item)),
        }
    };
    let mut named: Vec<Spot> = spots(written).filter(|spot| rank(spot).is_some()).collect();
    named.sort_by_key(rank);
    named
}

/// The names of a site's nodes and switches.
pub struct Privacy(HashSet<String>);

impl Privacy {
    pub fn of(written: &AsWritten) -> Privacy {
        let heads =
            written.rows.iter().filter_map(|row| row.head()).filter(|head| head.key != "PartitionName");
        let lists = heads.filter_map(|head| head.value.parse::<Hostlist>().ok());
        let names =
            lists.flat_map(|list| Vec::from_iter(list.iter().map(|name| name.as_str().to_ascii_lowercase())));
        Privacy(names.filter(|name| name != "default").collect())
    }

    /// Also drops the line of the stand-in file, which is not the site's.
    pub fn hide(&self, text: &str) -> String {
        let text = text.split(&format!("({PARSE_ERROR}")).next().unwrap_or_default().trim_end();
        let is_of_name = |c: char| c.is_alphanumeric() || "-_.[]".contains(c);
        let hidden = |piece: &str| {
            let word = piece.trim_end_matches(|c| !is_of_name(c) || c == '.');
            let is_list = word.contains(['[', ']']) && word.contains(|c: char| c.is_ascii_digit());
            match is_list || self.0.contains(&word.to_ascii_lowercase()) {
                true => format!("HOST{}", &piece[word.len()..]),
                false => piece.to_owned(),
            }
        };
        text.split_inclusive(|c| !is_of_name(c)).map(hidden).collect()
    }
}
