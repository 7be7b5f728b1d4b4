//! Reads YAML. No other module knows the library.

mod mistakes;
mod tree;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use schedcheck_models::hint::hint;
use schedcheck_models::{Hostlist, InputError};
use serde::de::DeserializeOwned;
use serde_saphyr::{Error, Location, MessageFormatter, Options, UserMessageFormatter};

pub use self::mistakes::Written;
use self::tree::Node;

const MAX_FILE_BYTES: u64 = 8 << 20;
const MAX_VALUES: usize = 1_000_000;
const MAX_DEPTH: usize = 16;
const MAX_ALIASES: usize = 10_000;
const MAX_HOSTLIST_NAMES: u64 = 4_000_000;

/// One level of the way from the top of a document to a value.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Key {
    Field(String),
    Item(usize),
}

/// Where a value is in a document.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Place(pub Vec<Key>);

impl Place {
    pub fn top(field: &str) -> Place {
        Place::default().field(field)
    }

    pub fn field(&self, name: &str) -> Place {
        Place([&self.0[..], &[Key::Field(name.into())]].concat())
    }

    pub fn item(&self, index: usize) -> Place {
        Place([&self.0[..], &[Key::Item(index)]].concat())
    }
}

/// The text of a YAML file, with its name for messages.
pub struct Document<'a> {
    pub file: &'a Path,
    pub text: &'a str,
}

/// As in YAML, a line ends at LF, CRLF or CR.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

pub fn read_text(file: &Path) -> Result<String, InputError> {
    let mut bytes = Vec::new();
    File::open(file)
        .and_then(|opened| opened.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| InputError::new(file, error))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(InputError::new(file, format!("the file is larger than {} MiB", MAX_FILE_BYTES >> 20)));
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let line = lines(&text).position(|line| line.contains(char::REPLACEMENT_CHARACTER));
        let document = Document { file, text: &text };
        return Err(document.error(line.map(|index| index + 1), "this is not UTF-8; save the file as UTF-8"));
    }
    Ok(text.into_owned())
}

fn options() -> Options {
    serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_nodes: MAX_VALUES,
            max_events: 2 * MAX_VALUES,
            max_depth: MAX_DEPTH,
            max_aliases: MAX_ALIASES,
            max_total_scalar_bytes: MAX_FILE_BYTES as usize,
            enforce_alias_anchor_ratio: false,
        },
        // These keep `no`, `007` and `1_0` the names that they look like.
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        allow_numeric_underscores: false,
    }
}

fn read<T: DeserializeOwned>(text: &str) -> Result<T, Error> {
    Hostlist::within_total(MAX_HOSTLIST_NAMES, || serde_saphyr::from_str_with_options(text, options()))
}

/// Whether the text is no YAML, or is past a limit, so that nothing more can be said of it.
fn is_about_the_whole(error: &Error) -> bool {
    let error = error.original_error();
    matches!(
        error,
        Error::ExternalMessage { .. } | Error::Budget { .. } | Error::AliasReplayLimitExceeded { .. }
    ) || cause_of(error).contains(&format!("more than {MAX_HOSTLIST_NAMES} names"))
}

fn line_of(location: Location) -> Option<usize> {
    usize::try_from(location.line()).ok().filter(|line| *line > 0)
}

/// Whether a line holds something like `{names: n[0-3]}`, where YAML takes the bracket for a list.
fn has_bare_hostlist(line: &str) -> bool {
    let mut unquoted = line.split(['"', '\'']).step_by(2);
    line.contains(['{', ','])
        && unquoted.any(|text| {
            text.as_bytes().windows(2).any(|pair| pair[0].is_ascii_alphanumeric() && pair[1] == b'[')
        })
}

/// The library speaks of Rust's types, which mean nothing to the author of a file.
fn cause_of(error: &Error) -> String {
    let whole_number =
        |most: u64| format!("expected a whole number from 0 to {most}, without quotes or leading zeros");
    match error {
        Error::Budget { .. } | Error::AliasReplayLimitExceeded { .. } => {
            format!(
                "a file may have at most {MAX_ALIASES} aliases and, with those written out, {MAX_VALUES} \
                 values, {MAX_DEPTH} levels and {} MiB",
                MAX_FILE_BYTES >> 20
            )
        }
        Error::InvalidScalar { ty: "u8", .. } => whole_number(u8::MAX.into()),
        Error::InvalidScalar { ty: "u16", .. } => whole_number(u16::MAX.into()),
        Error::InvalidScalar { ty: "u32", .. } => whole_number(u32::MAX.into()),
        Error::InvalidScalar { ty: "u64", .. } => whole_number(u64::MAX),
        Error::InvalidScalar { ty: "f64", .. } => "expected a number such as 1.5".into(),
        Error::ExpectedMappingEndAfterEnumVariantValue { .. }
        | Error::ExpectedStringKeyForExternallyTaggedEnum { .. }
        | Error::ExternallyTaggedEnumExpectedScalarOrMapping { .. } => {
            "a step is a map with one key, or a bare word; start each with `- `, and indent its fields".into()
        }
        Error::SerdeUnknownField { field, expected, .. } => {
            format!("unknown key `{field}`; {}", hint(field, expected))
        }
        Error::SerdeUnknownVariant { variant, expected, .. } => {
            format!("unknown step `{variant}`; {}", hint(variant, expected))
        }
        Error::NullIntoString { .. } => "the value is missing; give one, or leave the key out".into(),
        Error::UnexpectedValueForUnitEnumVariant { .. } => "this step takes no value".into(),
        _ => UserMessageFormatter
            .format_message(error)
            .replace("invalid type: unit variant, expected newtype variant", "this step needs a value")
            .replace("expected mapping start", "expected a map such as {key: value}")
            .replace("expected sequence start", "expected a list such as [a, b]")
            .replace("expected string scalar", "expected one name or text"),
    }
}

impl Document<'_> {
    /// Whether it holds nothing but comments.
    pub fn is_blank(&self) -> bool {
        lines(self.text).all(|line| line.trim().is_empty() || line.trim().starts_with('#'))
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, InputError> {
        read(self.text).map_err(|error| self.describe(&error))
    }

    fn describe(&self, error: &Error) -> InputError {
        if self.is_blank() {
            return self.error(None, "the file is empty");
        }
        let is_syntax = matches!(error.original_error(), Error::ExternalMessage { .. });
        let mut error = self.error(error.location().and_then(line_of), &cause_of(error.original_error()));
        if is_syntax && has_bare_hostlist(&error.quoted) {
            error.cause += "; inside {...} or [...], put a hostlist in quotes: \"n[0-3]\"";
        }
        error
    }

    /// An error about a value that was read, on the line where it is written.
    pub fn refuse(&self, place: &Place, cause: &str) -> InputError {
        self.error(Node::read(self.text).map(|tree| tree.nearest(place).line), cause)
    }

    fn error(&self, line: Option<usize>, cause: &str) -> InputError {
        let text = line.and_then(|line| lines(self.text).nth(line - 1)).unwrap_or_default();
        let mut cause: String = cause.chars().take(1000).collect();
        if text.contains('\u{a0}') {
            cause += "; the line has a no-break space, which YAML does not take for a space";
        }
        InputError { line, quoted: text.chars().take(200).collect(), ..InputError::new(self.file, cause) }
    }
}
