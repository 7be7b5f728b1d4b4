//! `bisect`: whether a target has a saved finding.

use schedcheck_reports::Finding;

use super::examine::Examiner;
use super::setup::Setup;
use super::sighting::{Sight, plays_to_trust};

#[derive(Debug, Clone, PartialEq)]
pub enum Presence {
    /// It showed in the last of these plays.
    Has {
        plays: u32,
    },
    Lacks {
        plays: u32,
    },
    /// The target could not play the scenario far enough, for this reason.
    Unknown(String),
}

/// Without `plays`, a finding that seldom came back gets more of them.
pub fn presence(setup: &Setup, finding: &Finding, plays: Option<u32>) -> Presence {
    let mut target = (setup.new_target)();
    let capabilities = match target.describe() {
        Ok(capabilities) => capabilities,
        Err(error) => return Presence::Unknown(error.to_string()),
    };
    let mut examiner =
        Examiner { setup, target: &mut *target, capabilities: &capabilities, problems: Vec::new() };
    let most = plays.unwrap_or_else(|| plays_to_trust(finding.reruns));
    match examiner.search(&finding.played, &finding.violation, most) {
        (Sight::Shown(_), _, plays) => Presence::Has { plays },
        (Sight::Absent, _, plays) => Presence::Lacks { plays },
        (Sight::Hidden(why) | Sight::Unsupported(why) | Sight::Failed(why), ..) => Presence::Unknown(why),
        (Sight::Cut, ..) => Presence::Unknown("a signal interrupted the play".into()),
    }
}
