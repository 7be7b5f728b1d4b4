//! Keeps a scenario's names from being read as syntax. Slurm gets an alias for any that is not plain.

use std::cell::RefCell;

use schedcheck_models::{Hostlist, Name, NameMap};

/// The user as whom the daemons and an administrator's commands run.
pub const ADMIN: &str = "slurmadmin";

/// Words that mean something to Slurm where a name may stand.
const RESERVED: [&str; 11] =
    ["default", "root", ADMIN, "none", "nobody", "set", "where", "gres", "mps", "shard", "nic"];
const ALIAS_PREFIX: &str = "x_";

#[derive(Default)]
pub struct Names {
    /// Every name that Slurm has been given.
    words: RefCell<NameMap<Name>>,
    originals: RefCell<NameMap<Name>>,
    /// A site's script and settings know things by the site's own names.
    is_of_site: bool,
}

/// Lower case, because the database folds case; and short, because it cuts.
fn is_plain(text: &str) -> bool {
    text.len() <= 32
        && text.starts_with(|c: char| c.is_ascii_lowercase())
        && text.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_')
        && !text.starts_with(ALIAS_PREFIX)
        && !RESERVED.contains(&text)
}

fn is_word_of_site(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
        && !text.chars().all(|c| c.is_ascii_digit())
        && !text.starts_with(ALIAS_PREFIX)
        && !RESERVED.contains(&&*text.to_ascii_lowercase())
}

impl Names {
    pub fn new(is_of_site: bool) -> Names {
        Names { is_of_site, ..Names::default() }
    }

    /// What Slurm calls it.
    pub fn word(&self, name: Name) -> Name {
        let mut originals = self.originals.borrow_mut();
        *self.words.borrow_mut().entry(name).or_insert_with(|| {
            let word = if is_plain(name.as_str()) || (self.is_of_site && is_word_of_site(name.as_str())) {
                name
            } else {
                let hint: String =
                    name.as_str().chars().filter(char::is_ascii_alphanumeric).take(16).collect();
                Name::new(&format!("{ALIAS_PREFIX}{}_{}", originals.len(), hint.to_ascii_lowercase()))
            };
            originals.insert(word, name);
            word
        })
    }

    pub fn list(&self, names: &[Name]) -> String {
        names.iter().map(|&name| self.word(name).as_str()).collect::<Vec<_>>().join(",")
    }

    /// The name behind one of Slurm's words.
    pub fn original(&self, word: &str) -> Name {
        let word = Name::new(word);
        self.originals.borrow().get(&word).copied().unwrap_or(word)
    }

    pub fn is_known(&self, word: &str) -> bool {
        self.originals.borrow().contains_key(&Name::new(word))
    }

    /// The name and the type of a GRES.
    pub fn gres_parts(&self, kind: Name) -> (Name, Option<Name>) {
        match kind.as_str().split_once(':') {
            Some((name, model)) => (self.word(name.into()), Some(self.word(model.into()))),
            None => (self.word(kind), None),
        }
    }

    pub fn original_gres(&self, words: &str) -> Name {
        match words.split_once(':') {
            Some((name, model)) => Name::new(&format!("{}:{}", self.original(name), self.original(model))),
            None => self.original(words),
        }
    }
}

/// Node names get no alias, because Slurm's order follows from them. A hostlist holds no special
/// character, so only keywords are left to refuse.
pub fn node_list(nodes: &Hostlist) -> Result<String, String> {
    let is_keyword = |text: &str| {
        !text.starts_with(|c: char| c.is_ascii_alphanumeric())
            || ["all", "default", "localhost", "none", "unknown"]
                .iter()
                .any(|keyword| text.eq_ignore_ascii_case(keyword))
    };
    match nodes.iter().find(|name| is_keyword(name.as_str())) {
        Some(name) => Err(format!("Slurm cannot have a node named `{name}`")),
        None => Ok(nodes.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_becomes_a_word_of_its_own_and_comes_back() {
        let names = Names::default();
        let texts = ["debug", "Debug", "a b\nEpilog=/x", "root", "x_1_debug", "-", "1", "a,b", "é"];
        let words = texts.map(|text| names.word(text.into()));
        assert_eq!(words[0].as_str(), "debug");
        for (text, word) in texts.iter().zip(words) {
            assert!(
                word.as_str().bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_')),
                "{word}"
            );
            assert_eq!(names.original(word.as_str()).as_str(), *text);
        }
    }

    #[test]
    fn no_name_reaches_slurm_as_a_word_of_its_output() {
        assert_eq!(Names::default().word("gres".into()).as_str(), "x_0_gres");
        let is_refused = |name: &str| node_list(&name.parse().unwrap()).is_err();
        assert_eq!(["None", "Unknown", "none1"].map(is_refused), [true, true, false]);
    }
}
