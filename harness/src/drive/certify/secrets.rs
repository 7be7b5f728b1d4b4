//! A bundle goes to strangers, and the command line of `exec:` may hold a password.

use std::cmp::Reverse;

use schedcheck_models::{Capabilities, Reply, TargetError};
use schedcheck_reports::History;

const EXEC: &str = "exec:";
const STAND_IN: &str = "COMMAND";
/// To hide a shorter word would garble an adapter's sentences.
const SHORTEST_WORD: usize = 6;

/// The command line and its words, the longest first.
pub(super) struct Secrets(Vec<String>);

/// `--target` as a bundle gives it.
pub(super) fn shown(target: &str) -> String {
    if target.starts_with(EXEC) { format!("{EXEC}{STAND_IN}") } else { target.into() }
}

impl Secrets {
    pub fn of<'a>(targets: impl Iterator<Item = &'a str> + Clone) -> Secrets {
        let commands = targets.filter_map(|target| target.strip_prefix(EXEC)).map(str::trim);
        let words = commands
            .clone()
            .flat_map(|own| own.split(|c: char| c.is_whitespace() || "'\"=;&|<>()".contains(c)));
        let mut parts: Vec<String> =
            words.chain(commands).filter(|part| part.len() >= SHORTEST_WORD).map(String::from).collect();
        parts.sort_by_key(|part| Reverse(part.len()));
        Secrets(parts)
    }

    fn hide(&self, text: &mut String) {
        for part in &self.0 {
            if text.contains(part) {
                *text = text.replace(part, "...");
            }
        }
    }

    /// A scheduler may well be called as its program is, so only the whole of a longer line is hidden.
    pub fn hide_in_declaration(&self, declared: &mut Capabilities) {
        let line = Secrets(self.0.iter().filter(|part| part.contains(' ')).cloned().collect());
        line.hide(&mut declared.name);
        line.hide(&mut declared.version);
        declared.avoid.iter_mut().for_each(|avoid| self.hide(&mut avoid.why));
    }

    pub fn hide_in_history(&self, history: &mut History) {
        for reply in history.exchanges.iter_mut().flat_map(|exchange| &mut exchange.replies) {
            if let Reply::Refused(why) = reply {
                self.hide(why);
            }
        }
        for complaint in history.exchanges.iter_mut().flat_map(|moment| &mut moment.observation.complaints) {
            self.hide(&mut complaint.text);
        }
        match history.failure.as_mut().map(|failure| &mut failure.error) {
            // These quote standard error, where a shell names the commands that fail.
            Some(TargetError::Adapter(cause) | TargetError::Unavailable(cause)) => {
                *cause = "the cause is left out of a bundle".into()
            }
            Some(TargetError::Unsupported(why)) => self.hide(why),
            Some(TargetError::Died { kind, detail }) => {
                [kind, detail].into_iter().for_each(|text| self.hide(text))
            }
            None => {}
        }
    }
}
