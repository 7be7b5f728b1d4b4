//! Compares what was written with what reads back, and tells a lost width from any other difference.

use std::fmt::{Debug, Display};

use super::scene::Scene;
use super::verdicts::{Problem, Verdicts};
use crate::catalog::{Field, Id, Loss, Symptom};
use schedcheck_models::{Bytes, Counts, Hostlist, Name, Resources, Seconds, Subject};

pub(super) fn same_nodes(a: &[Name], b: &[Name]) -> bool {
    a == b || a.iter().collect::<std::collections::HashSet<_>>() == b.iter().collect()
}

/// The comparisons for one subject. It keeps the first difference.
pub(super) struct Reading {
    subject: Subject,
    /// Some number would not fit a narrow integer.
    wide: bool,
    difference: Option<Problem>,
    truncated: bool,
}

impl Reading {
    pub fn of(subject: Subject) -> Reading {
        Reading { subject, wide: false, difference: None, truncated: false }
    }

    pub fn differs(&mut self, what: Field, written: impl Display, shown: impl Display) {
        self.difference.get_or_insert_with(|| Problem {
            symptom: Symptom::Differs(what),
            expected: format!("{} has {what} {written}", self.subject),
            observed: format!("it has {shown}"),
        });
    }

    pub fn same<T: PartialEq + Debug>(&mut self, what: Field, written: T, shown: T) {
        if written != shown {
            self.differs(what, format_args!("{written:?}"), format_args!("{shown:?}"));
        }
    }

    pub fn name(&mut self, what: Field, written: Option<Name>, shown: Option<Name>) {
        let word = |name: Option<Name>| name.map_or("none", |name| name.as_str());
        if written != shown {
            self.differs(what, word(written), word(shown));
        }
    }

    pub fn nodes(&mut self, what: Field, written: &Hostlist, shown: &Hostlist) {
        if !same_nodes(written, shown) {
            self.differs(what, format_args!("[{written}]"), format_args!("[{shown}]"));
        }
    }

    /// `narrow` is the number of values in the smallest integer that might be used for this.
    fn number<T: Display>(&mut self, what: Field, written: u64, shown: u64, narrow: u64, unit: fn(u64) -> T) {
        self.wide |= written >= narrow / 2;
        if written != shown && self.difference.is_none() {
            let off = written.abs_diff(shown);
            let loss = match () {
                _ if written < narrow / 2 => None,
                _ if off.is_multiple_of(1 << 32) => Some(Symptom::Narrowed(what, Loss::WrappedAt32Bits)),
                _ if off.is_multiple_of(narrow) => Some(Symptom::Narrowed(what, Loss::WrappedAt16Bits)),
                // As a single-precision float would leave it.
                _ if off <= written >> 24 => Some(Symptom::Narrowed(what, Loss::LostPrecision)),
                _ => (written / narrow >= 1 << 15).then_some(Symptom::Differs(what)),
            };
            self.differs(what, unit(written), unit(shown));
            if let (Some(loss), Some(problem)) = (loss, &mut self.difference) {
                (self.truncated, problem.symptom) = (true, loss);
            }
        }
    }

    pub fn count(&mut self, what: Field, written: u64, shown: u64) {
        self.number(what, written, shown, 1 << 16, |count| count);
    }

    pub fn size(&mut self, what: Field, written: Bytes, shown: Bytes) {
        self.number(what, written.0, shown.0, 1 << 32, Bytes);
    }

    pub fn time(&mut self, what: Field, written: Seconds, shown: Seconds) {
        if written != Seconds::UNLIMITED {
            self.number(what, written.0, shown.0, 1 << 16, Seconds);
        } else if shown != written {
            self.differs(what, written, shown);
        }
    }

    pub fn counts(&mut self, what: Field, written: &Counts, shown: &Counts) {
        if written.is_empty() && shown.is_empty() {
            return;
        }
        let count = |counts: &Counts, name| counts.get(name).copied().unwrap_or(0);
        let is_same = |name| count(written, name) == count(shown, name);
        match written.keys().chain(shown.keys()).find(|name| !is_same(name)) {
            Some(name) => self.count(what, count(written, name), count(shown, name)),
            None => written.values().for_each(|&each| self.count(what, each, each)),
        }
    }

    pub fn resources(&mut self, written: &Resources, shown: &Resources, memory_unit: Bytes) {
        self.count(Field::Cpus, written.cpus, shown.cpus);
        self.size(Field::Memory, written.memory.round_up(memory_unit), shown.memory.round_up(memory_unit));
        self.counts(Field::Gres, &written.gres, &shown.gres);
    }

    /// The first value that differs so far.
    pub fn wrong_field(&self) -> Option<Field> {
        self.difference.as_ref().and_then(|problem| super::taints::field_of(&problem.symptom))
    }

    /// Returns whether everything read back.
    pub fn report(self, scene: &Scene, usual: Id, verdicts: &mut Verdicts) -> bool {
        let (subjects, right) = (&[self.subject], self.difference.is_none());
        if right {
            verdicts.tainted.note_right(Id::ReadsBack, subjects);
        }
        let verdict = self.difference.map_or(Ok(()), Err);
        let blamed = scene.blame_for(self.subject, usual);
        // After a refusal no new value was to be stored, so none was cut short.
        if self.truncated && blamed != Id::Refusal {
            verdicts.check(Id::Width, subjects, verdict);
        } else {
            if self.wide && right {
                verdicts.check(Id::Width, subjects, Ok(()));
            }
            verdicts.check(blamed, subjects, verdict);
        }
        right
    }
}
