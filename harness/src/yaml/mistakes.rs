//! Finds all the mistakes of a file. The reader stops at the first, so each is mended or taken out, and the rest
//! is read again.

use std::collections::HashSet;

use schedcheck_models::InputError;
use schedcheck_models::hint::{is_slip, nearest};
use serde::de::DeserializeOwned;
use serde_saphyr::Error;

use super::tree::{Form, Node, Way};
use super::{Document, Place, cause_of, is_about_the_whole, line_of, read};

/// Over all the readings of one file.
const MOST_BYTES_READ: usize = 8 << 20;

/// What is written where the reader stopped.
pub struct Written<'a> {
    pub key: Option<&'a str>,
    /// Absent for a list or a map.
    pub text: Option<&'a str>,
    /// A key or a bare word that is not known there, and those that are.
    pub unknown: Option<(&'a str, &'a [&'static str])>,
    pub wants_map: bool,
}

/// What is left of a file without its mistakes.
pub struct Reading<T> {
    /// Absent if too little is left.
    pub value: Option<T>,
    pub mistakes: Vec<InputError>,
    tree: Option<Node>,
    /// Of each word that was taken out.
    lost_stems: HashSet<String>,
}

/// A hostlist or an array defines many names that begin alike.
fn stems(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic()).filter(|stem| !stem.is_empty())
}

fn unknown_word(error: &Error) -> Option<(&str, &[&'static str])> {
    match error {
        Error::SerdeUnknownField { field: word, expected, .. }
        | Error::SerdeUnknownVariant { variant: word, expected, .. } => Some((word, expected)),
        _ => None,
    }
}

impl<T> Reading<T> {
    /// Adds a mistake of the value, unless it may be there only because another was taken out.
    pub fn refuse(&mut self, document: &Document, place: &Place, cause: &str) {
        let without_hint = cause.split("did you mean").next().unwrap_or_default();
        let mut named = without_hint.split('`').skip(1).step_by(2).filter_map(|word| stems(word).next());
        let is_about_the_lost = named.any(|stem| self.lost_stems.contains(stem));
        if !is_about_the_lost && !self.tree.as_ref().is_some_and(|tree| tree.nearest(place).is_damaged) {
            self.refuse_anyway(document, place, cause);
        }
    }

    /// For a mistake that rests on no other part of the file.
    pub fn refuse_anyway(&mut self, document: &Document, place: &Place, cause: &str) {
        self.tree = self.tree.take().or_else(|| Node::read(document.text));
        self.mistakes.push(document.error(self.tree.as_ref().map(|tree| tree.nearest(place).line), cause));
    }

    /// Returns false if the node is the whole document.
    fn take_out(&mut self, tree: &mut Node, way: &[usize]) -> bool {
        let Some((&last, above)) = way.split_last() else { return false };
        let parent = tree.at(above);
        parent.is_damaged = true;
        parent.children.remove(last).each(&mut |lost| {
            let words = lost.key.as_deref().into_iter().chain(lost.text()).flat_map(stems);
            self.lost_stems.extend(words.map(String::from));
        });
        // A map begins with its name, of which a lost key may have made others.
        let name = parent.children.first().filter(|first| first.key.is_some()).and_then(Node::text);
        self.lost_stems.extend(name.into_iter().flat_map(stems).map(String::from));
        true
    }
}

/// Puts the right word in the place of a slip, so that what stands under it is checked too.
fn mend(tree: &mut Node, way: &Way, word: &str, known: &[&str]) -> bool {
    let Some(right) = nearest(word, known).filter(|right| is_slip(word, right)) else { return false };
    let is_taken = way.split_last().is_none_or(|(_, above)| tree.at(above).child_named(right).is_some());
    let node = tree.at(way);
    match &mut node.form {
        _ if is_taken => return false,
        _ if node.key.as_deref() == Some(word) => node.key = Some(right.into()),
        Form::Scalar { text, .. } if text == word => *text = right.into(),
        _ => return false,
    }
    true
}

impl Document<'_> {
    /// `advise` may put a mistake into better words.
    pub fn read_all<T: DeserializeOwned>(&self, advise: impl Fn(&Written) -> Option<String>) -> Reading<T> {
        let mut reading =
            Reading { value: None, mistakes: Vec::new(), tree: None, lost_stems: HashSet::new() };
        let first = match read(self.text) {
            Ok(value) => return Reading { value: Some(value), ..reading },
            Err(error) => error,
        };
        let tree = Some(self.text).filter(|_| !is_about_the_whole(&first)).and_then(Node::read);
        if let Some(mut tree) = tree {
            self.take_mistakes_out(&mut tree, &mut reading, advise);
            reading.tree = Some(tree);
        }
        if reading.mistakes.is_empty() {
            reading = Reading { value: None, mistakes: vec![self.describe(&first)], ..reading };
        }
        reading
    }

    fn take_mistakes_out<T: DeserializeOwned>(
        &self,
        tree: &mut Node,
        reading: &mut Reading<T>,
        advise: impl Fn(&Written) -> Option<String>,
    ) {
        let mut bytes_read = 0;
        while bytes_read < MOST_BYTES_READ && reading.mistakes.len() <= InputError::MOST_LISTED {
            let (mut text, mut ways) = (String::new(), Vec::new());
            tree.write(&mut Way::new(), &mut text, &mut ways);
            bytes_read += text.len();
            let error = match read(&text) {
                Ok(value) => return reading.value = Some(value),
                Err(error) => error,
            };
            let way = error.location().and_then(line_of).and_then(|line| ways.get(line - 1));
            let Some(mut way) = way.filter(|_| !is_about_the_whole(&error)).cloned() else { return };
            let unknown = unknown_word(error.original_error());
            if let Some((word, _)) = unknown.filter(|(word, _)| tree.at(&way).key.as_deref() != Some(word)) {
                let child = tree.at(&way).child_named(word);
                way.extend(child);
            }
            let (node, cause) = (&*tree.at(&way), cause_of(error.original_error()));
            if !node.is_damaged {
                let wants_map = cause.contains("expected a map");
                let written = Written { key: node.key.as_deref(), text: node.text(), unknown, wants_map };
                let line = if unknown.is_some() || node.text().is_some() { node.key_line } else { node.line };
                reading.mistakes.push(self.error(Some(line), &advise(&written).unwrap_or(cause)));
            }
            let is_mended = unknown.is_some_and(|(word, known)| mend(tree, &way, word, known));
            if !is_mended && !reading.take_out(tree, &way) {
                return;
            }
        }
    }
}
