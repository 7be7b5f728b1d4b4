//! One finding as a Markdown page to paste into a ticket. Text from users and targets stands only in code.

use schedcheck_models::write::to_yaml;
use schedcheck_models::{TargetError, Violation};

use crate::markdown::{code, fence};
use crate::sentence::sentence;
use crate::wording::{few, headline, name_of, sightings};
use crate::{Finding, printable};

/// A longer block keeps its end.
const MOST_LINES: usize = 300;

/// A finding in its scheduler's own terms.
pub struct Recipe {
    pub version: String,
    /// The scenario's own play, and then its twin's.
    pub plays: Vec<Play>,
    /// As those plays showed it, if they did.
    pub seen: Option<Violation>,
}

pub struct Play {
    /// The names and texts of files.
    pub configuration: Vec<(String, String)>,
    pub commands: Vec<String>,
    pub log: Vec<String>,
}

fn block(language: &str, text: &str) -> String {
    let lines: Vec<String> = text.trim_end().lines().map(printable).collect();
    let hidden = lines.len().saturating_sub(MOST_LINES);
    let note = if hidden > 0 { format!("The first {hidden} lines are left out.\n\n") } else { String::new() };
    let fence = fence(text, 3);
    format!("{note}{fence}{language}\n{}\n{fence}\n", lines[hidden..].join("\n"))
}

fn section(title: &str, body: String) -> String {
    if body.is_empty() { body } else { format!("\n## {title}\n\n{body}") }
}

fn facts(finding: &Finding, violation: &Violation, version: Option<String>) -> String {
    let observed = match violation.observed.trim() {
        several if several.contains('\n') => &violation.signature.symptom,
        one => one,
    };
    let about = few(violation.subjects.iter().map(ToString::to_string)).join(", ");
    let place = violation.observed.strip_prefix(TargetError::PLACE).and_then(|rest| rest.lines().next());
    let facts = [
        ("Version", version.unwrap_or_default()),
        ("Severity", finding.severity().to_string()),
        ("Rule", headline(violation)),
        ("About", about),
        ("Expected", violation.expected.clone()),
        ("Observed", observed.into()),
        ("In", place.unwrap_or_default().into()),
        ("Seen", sightings(finding)),
    ];
    let given = facts.iter().filter(|(_, text)| !text.is_empty());
    given.map(|(label, text)| format!("- **{label}:** {}\n", code(text))).collect()
}

fn plays(Recipe { plays, seen, .. }: &Recipe) -> String {
    let mut text = String::new();
    for (index, Play { configuration, commands, log }) in plays.iter().enumerate() {
        let title = |title: &str| if index == 0 { title.into() } else { format!("{title} of the twin") };
        if index == 0 || *configuration != plays[0].configuration {
            let files = configuration
                .iter()
                .map(|(name, text)| format!("{}:\n\n{}", code(name), block("text", text)));
            text += &section(&title("Configuration"), Vec::from_iter(files).join("\n"));
        }
        text += &section(&title("Commands"), block("sh", &commands.join("\n")));
        text += &section(
            &title("Log"),
            if log.is_empty() { String::new() } else { block("text", &log.join("\n")) },
        );
    }
    let missed =
        if seen.is_some() { "" } else { " The fault did not show in the play that they were taken from." };
    text + &format!(
        "\nThese commands ran on a virtual clock.{missed} `slurm/reproduce.sh` beside this page runs them on the real one, \
         in a throwaway cluster with the whole configuration.\n"
    )
}

pub fn render(finding: &Finding, recipe: Option<&Recipe>) -> String {
    let violation = recipe.and_then(|recipe| recipe.seen.as_ref()).unwrap_or(&finding.violation);
    let version = recipe.map(|recipe| recipe.version.clone());
    let version = version.or_else(|| finding.histories.first().map(|history| name_of(&history.target)));
    let mut text = format!("# {}\n\n{}", code(&sentence(finding)), facts(finding, violation, version));
    if violation.observed.trim().contains('\n') {
        text += &section("Last words and stack", block("text", &violation.observed));
    }
    text.extend(recipe.map(plays));
    text + &section("Scenario for `schedcheck run`", block("yaml", &to_yaml(&finding.played)))
}
