//! Values that are written as text. What is read can be written, and then reads the same.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use arbitrary::Unstructured;
use schedcheck_models::{
    Array, Bytes, Constraint, Corners, Dependency, Epilog, Geometry, Gpus, Hostlist, MAX_NAME_BYTES, Measure,
    Name, Pace, ParseError, Part, Seconds,
};

trait Spelled: FromStr<Err = ParseError> + Display + Debug + PartialEq {}

impl<T: FromStr<Err = ParseError> + Display + Debug + PartialEq> Spelled for T {}

fn survives<T: Spelled>(value: T) {
    assert_eq!(value.to_string().parse(), Ok(value));
}

pub fn hostlist(bytes: &[u8]) -> Result<(), String> {
    let text = String::from_utf8_lossy(bytes);
    // Any names make a list, also those that no range would spell.
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c));
    survives(words.filter_map(|word| word.parse::<Name>().ok()).collect::<Hostlist>());

    let list: Hostlist = text.parse().map_err(|error: ParseError| error.0)?;
    assert!(list.iter().all(|name| (1..=MAX_NAME_BYTES).contains(&name.as_str().len())));
    let joined = format!("{text},last").parse::<Hostlist>();
    assert_eq!(joined, Ok(list.iter().copied().chain([Name::new("last")]).collect()));
    survives(list);
    Ok(())
}

fn reads<T: Spelled>(text: &str) -> bool {
    text.parse::<T>().map(survives).is_ok()
}

/// For a value in which neither letter case nor the space around it matters.
fn reads_loosely<T: Spelled>(text: &str) -> bool {
    let padded = format!(" {}\t", text.to_ascii_uppercase());
    assert_eq!(padded.parse::<T>().ok(), text.parse::<T>().ok());
    reads::<T>(text)
}

/// Sizes, times and the other short values.
pub fn values(bytes: &[u8]) -> Result<(), String> {
    let number: u64 = Unstructured::new(bytes).arbitrary().unwrap_or_default();
    survives(Bytes(number));
    survives(Seconds(number % (Seconds::MAX.0 + 1)));

    let text = &*String::from_utf8_lossy(bytes);
    let limit = Seconds::parse_limit(text);
    if let Ok(time) = text.parse() {
        assert_eq!(limit, Ok(time));
    }
    let read = [
        limit.map(survives).is_ok(),
        reads_loosely::<Seconds>(text),
        reads_loosely::<Bytes>(text),
        reads_loosely::<Epilog>(text),
        reads_loosely::<Pace>(text),
        reads_loosely::<Array>(text),
        reads_loosely::<Geometry>(text),
        reads::<Corners>(text),
        reads::<Part>(text),
        reads::<Dependency>(text),
        reads::<Constraint>(text),
        reads::<Gpus>(text),
        reads::<Measure>(text),
    ];
    if read.contains(&true) { Ok(()) } else { Err("it is no value".into()) }
}
