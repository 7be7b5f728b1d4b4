//! Finds the catalogued faults at which Slurm logs a message.

use std::sync::LazyLock;

use super::catalogue::{KnownFault, faults};

/// Their symptoms are Slurm's own words, without names and numbers.
const QUOTING: [&str; 2] = ["counter.no-underflow", "accounting.possible"];
/// Its symptoms end with the daemon's fatal message, if there is one.
const DYING: &str = "target.alive";

type Words = Vec<String>;

fn words(text: &str) -> Words {
    let words = text.split(|c: char| !c.is_ascii_alphabetic() && c != '_');
    words.filter(|word| !word.is_empty()).map(str::to_ascii_lowercase).collect()
}

/// One plain word, such as `underflow`, is in too many messages.
fn is_telling(words: &[String]) -> bool {
    words.len() > 1 || words.iter().any(|word| word.contains('_'))
}

impl KnownFault {
    /// What Slurm logs at it, without names and numbers.
    pub fn messages(&self) -> impl Iterator<Item = &str> {
        let quoted = self.symptoms.iter().flat_map(|own| {
            [&own.symptom].into_iter().chain(&own.also).filter_map(|text| match own.invariant.as_str() {
                DYING => text.split_once(": ").map(|(_, fatal)| fatal),
                other => QUOTING.contains(&other).then_some(text.as_str()),
            })
        });
        self.logs.iter().map(String::as_str).chain(quoted).filter(|message| is_telling(&words(message)))
    }
}

/// `message` is a whole line of a log, with its date, names and numbers, or some words of it that stand together.
pub fn faults_that_log(message: &str) -> Vec<&'static KnownFault> {
    static ALL: LazyLock<Vec<(&KnownFault, Vec<Words>)>> =
        LazyLock::new(|| faults().map(|fault| (fault, fault.messages().map(words).collect())).collect());
    let given = words(message);
    // No job holds energy, so a sound Slurm logs its underflow too.
    if given.ends_with(&words("tres energy")) {
        return Vec::new();
    }
    let is_it = |own: &Words| {
        let mut rest = given.iter();
        own.iter().all(|word| rest.any(|other| other == word))
            || (is_telling(&given) && own.windows(given.len()).any(|part| part == given))
    };
    ALL.iter().filter(|(_, messages)| messages.iter().any(is_it)).map(|(fault, _)| *fault).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(message: &str) -> Vec<&'static str> {
        faults_that_log(message).iter().map(|fault| fault.name.as_str()).collect()
    }

    #[test]
    fn a_line_and_a_part_of_it_name_the_same_faults() {
        let line = "[2024-03-01T02:00:00.123] error: We have more time than is possible (1+2+0)(3) > 2 for cluster a(8)";
        assert!(names(line).contains(&"reservation-counts-specialized-cores"));
        for part in ["more time than is possible", "MORE TIME  than\r\n"] {
            assert_eq!(names(part), names(line));
        }
    }

    #[test]
    fn each_message_of_the_catalogue_names_its_fault() {
        for fault in faults() {
            fault.messages().for_each(|own| assert!(names(own).contains(&fault.name.as_str()), "{own}"));
        }
    }

    #[test]
    fn other_messages_name_none() {
        for other in [
            "",
            "time",
            "underflow",
            "sched: Allocate JobId=7",
            "error: wheel_count underflow",
            "é",
            "grp_used_tres_run_secs underflow for qos q tres energy",
        ] {
            assert_eq!(names(other), [""; 0], "{other}");
        }
    }
}
