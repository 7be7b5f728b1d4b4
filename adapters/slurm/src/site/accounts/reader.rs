//! Reads the output of `sacctmgr dump` and of `sacctmgr -P show qos`, apart or joined.

use std::path::{Path, PathBuf};

use schedcheck_models::InputError;

use super::database::{Database, Member};
use super::values::{self, Form, Values};
use crate::site::decode;

const MOST_TITLES: usize = 100;
const CURE: &str = "save the file of `sacctmgr dump CLUSTER`, or the output of `sacctmgr -P show qos`";

/// The columns of a table of QOS.
struct Table {
    delimiter: u8,
    columns: Vec<String>,
}

struct Reader<'a> {
    database: &'a mut Database,
    parent: usize,
    table: Option<Table>,
    has_begun: bool,
}

impl Database {
    pub fn load(files: &[PathBuf]) -> Result<Database, InputError> {
        let mut database = Database::default();
        for file in files {
            database.read(file, &decode::read(file).map_err(|error| InputError::new(file, error))?)?;
        }
        Ok(database)
    }

    /// Adds what one file holds. `file` is only the name in errors, which quote no line.
    pub fn read(&mut self, file: &Path, text: &str) -> Result<(), InputError> {
        let (mut reader, mut titles) =
            (Reader { database: self, parent: 0, table: None, has_begun: false }, 0);
        for (line, number) in text.lines().flat_map(|row| row.split('\r')).zip(1..) {
            let wrong = |cause: String| InputError::new(file, format!("line {number}: {cause}"));
            let line = line.trim_start_matches('\u{feff}').trim_matches(' ');
            if reader.take(line).map_err(wrong)? {
                reader.database.check_size().map_err(wrong)?;
                continue;
            }
            titles += 1;
            // Between two outputs may stand the command that made the second.
            if titles > MOST_TITLES || (reader.has_begun && !line.contains("sacctmgr ")) {
                return Err(wrong(format!("this is no Cluster, Parent, Account, User or QOS line; {CURE}")));
            }
        }
        reader.has_begun.then_some(()).ok_or_else(|| InputError::new(file, format!("it is no dump; {CURE}")))
    }
}

/// The title in lower case, and what follows its dash.
fn titled(line: &str) -> Option<(String, &str)> {
    let (title, rest) = line.split_once('-')?;
    let title = title.trim().to_ascii_lowercase();
    let is_title = ["cluster", "machine", "parent", "account", "project", "user", "qos"].contains(&&*title);
    (is_title && rest.starts_with([' ', '\t', '\'', '"'])).then_some((title, rest.trim()))
}

fn unquoted(text: &str) -> &str {
    text.trim().trim_matches(['\'', '"'])
}

/// The parts between colons. A colon within quotes, a time or a type of GRES parts nothing.
fn parts(text: &str) -> Vec<String> {
    let mut parts: Vec<String> = Vec::new();
    let (mut open_quote, mut in_tres) = (None, false);
    for piece in text.split(':') {
        let in_gres = in_tres
            && parts
                .last()
                .and_then(|last| last.rsplit([',', '=']).next())
                .is_some_and(|end| end.contains('/'));
        let goes_on = open_quote.is_some() || in_gres || piece.starts_with(|c: char| c.is_ascii_digit());
        let mut rest = piece.trim();
        match parts.last_mut().filter(|_| goes_on) {
            Some(last) => last.extend([":", piece]),
            None => {
                let (key, value) = rest.split_once('=').filter(|_| !parts.is_empty()).unwrap_or(("", rest));
                in_tres = key.to_ascii_lowercase().contains("tres");
                open_quote = value.trim_start().chars().next().filter(|c| "'\"".contains(*c));
                rest = value.trim_start().get(1..).unwrap_or_default();
                parts.push(piece.into());
            }
        }
        open_quote = open_quote.filter(|&quote| !rest.ends_with(quote));
    }
    parts
}

fn cells(line: &str, delimiter: u8) -> Vec<String> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).delimiter(delimiter).trim(csv::Trim::All).buffer_capacity(256);
    let record = builder.from_reader(line.as_bytes()).into_records().flatten().next();
    record.iter().flatten().map(String::from).collect()
}

fn header(line: &str, delimiter: u8) -> Option<Table> {
    let columns = Vec::from_iter(cells(line, delimiter).iter().map(|name| name.replace([' ', '_'], "")));
    let is_header = columns.iter().any(|name| name.eq_ignore_ascii_case("name"))
        && columns.iter().any(|name| values::key(name).is_some());
    is_header.then_some(Table { delimiter, columns })
}

impl Reader<'_> {
    /// Returns false for a line of neither form.
    fn take(&mut self, line: &str) -> Result<bool, String> {
        if line.starts_with(['#', '`']) || line.chars().all(|c| c.is_whitespace() || ",;|\"".contains(c)) {
            return Ok(true);
        } else if let Some((title, rest)) = titled(line) {
            self.table = None;
            self.entry(&title, &parts(rest))?;
        } else if line.contains("sacctmgr ") {
            return Ok(false);
        } else if let Some(table) = b"|\t;,".iter().find_map(|&delimiter| header(line, delimiter)) {
            self.table = Some(table);
        } else if line.contains("  ") && header(line, b' ').is_some() {
            return Err(format!("the padded table cuts names and limits short; {CURE}"));
        } else if let Some(table) = self.table.take() {
            self.row(&table, line)?;
            self.table = Some(table);
        } else {
            return Ok(false);
        }
        self.has_begun = true;
        Ok(true)
    }

    fn values<'a>(&mut self, pairs: impl Iterator<Item = (&'a str, &'a str)>) -> Result<Values, String> {
        let mut all = Values::new();
        for (word, text) in pairs {
            let stem = word.trim().trim_end_matches(['+', '-']);
            let Some((key, form)) = values::key(stem) else {
                self.database.has_unknown_key |= !text.is_empty();
                continue;
            };
            // `QOS+=a,b` is `QOS=+a,+b`.
            let sign = if form == Form::Names { &word.trim()[stem.len()..] } else { "" };
            let text = format!("{sign}{}", unquoted(text).replace(',', &format!(",{sign}")));
            let value = values::value(form, &text).map_err(|cause| format!("{key} {cause}"))?;
            all.extend(value.map(|value| (key, value)));
        }
        Ok(all)
    }

    fn entry(&mut self, title: &str, parts: &[String]) -> Result<(), String> {
        let name = unquoted(&parts[0]).to_lowercase();
        let pairs = parts[1..].iter().filter(|part| !part.trim().is_empty());
        let pairs = pairs.map(|part| part.split_once('=').ok_or("expected Key=Value after each colon"));
        let values = self.values(pairs.collect::<Result<Vec<_>, _>>()?.into_iter())?;
        let database = &mut *self.database;
        match title {
            _ if name.is_empty() => return Err("the name is empty".into()),
            "qos" => database.qos.entry(name).or_default().extend(values),
            "cluster" | "machine" if *database.cluster.get_or_insert(name.clone()) != name => {
                return Err("this is a second cluster; give the dump of one".into());
            }
            "cluster" | "machine" => database.accounts[0].values.extend(values),
            _ if database.cluster.is_none() => {
                return Err(format!("no Cluster line comes before it; {CURE}"));
            }
            "parent" => {
                self.parent =
                    *database.places.get(&name).ok_or("no Account line above declares this parent")?
            }
            "user" => database.members.push(Member { user: name, account: self.parent, values }),
            _ => drop(database.add_account(&name, self.parent, values)?),
        }
        Ok(())
    }

    fn row(&mut self, Table { delimiter, columns }: &Table, line: &str) -> Result<(), String> {
        let cells = cells(line, *delimiter);
        let width = columns.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        if cells.len() < width || cells[width..].iter().any(|cell| !cell.is_empty()) {
            return Err(format!("the header has {width} fields, and this row has {}; {CURE}", cells.len()));
        }
        let pairs = columns.iter().zip(&cells).map(|(column, cell)| (column.as_str(), cell.as_str()));
        let is_name = |(column, _): &(&str, &str)| column.eq_ignore_ascii_case("name");
        let name =
            pairs.clone().find(is_name).filter(|(_, name)| !name.is_empty()).ok_or("the name is empty")?;
        let values = self.values(pairs.filter(|pair| !is_name(pair)))?;
        self.database.qos.entry(name.1.to_lowercase()).or_default().extend(values);
        Ok(())
    }
}
