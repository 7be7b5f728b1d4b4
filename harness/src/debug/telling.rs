//! What the person is told of the play.

use schedcheck_models::{Entrance, Violation, printable};
use schedcheck_reports::{WaitingJob, counted};

use super::orders::{Guide, HELP};
use crate::runner::Undone;
use crate::scenario::step_line;

const MOST_LINES: usize = 12;

fn field(label: &str, text: &str) -> String {
    let line = |(line, place)| format!("  {:<10} {}\n", if place == 0 { label } else { "" }, printable(line));
    text.lines().take(MOST_LINES).zip(0..).map(line).collect()
}

impl Guide<'_, '_, '_> {
    fn violation(&self, violation: &Violation) -> String {
        let Violation { invariant, signature, step, time, subjects, expected, observed, consequence, .. } =
            violation;
        let step = step.map_or("on the fresh cluster".into(), |step| format!("in step {}", step + 1));
        let head = printable(&format!("{invariant}: {}, at {time} {step}", signature.symptom));
        let subjects = Vec::from_iter(subjects.iter().take(MOST_LINES).map(ToString::to_string)).join(", ");
        let facts = [field("about", &subjects), field("expected", expected), field("observed", observed)];
        match self.visit.known.is_new(violation) {
            true => format!("VIOLATED {head}\n{}", facts.concat()),
            false => format!("{} {head}\n", if *consequence { "consequence" } else { "known" }),
        }
    }

    /// What has been refused, skipped or violated since the last call.
    pub fn news(&mut self) -> String {
        let outcome = self.session.outcome();
        let now = [outcome.violations.len(), outcome.refused.len(), outcome.skipped.len()];
        let [violations, refused, skipped] = std::mem::replace(&mut self.told, now);
        let undone = |label: &str, all: &[Undone]| {
            let line =
                |own: &Undone| printable(&format!("{label} in step {}: {}", own.step + 1, own.why)) + "\n";
            String::from_iter(all.iter().map(line))
        };
        undone("refused", &outcome.refused[refused..])
            + &undone("skipped", &outcome.skipped[skipped..])
            + &String::from_iter(outcome.violations[violations..].iter().map(|own| self.violation(own)))
    }

    /// Where the play stands, and why jobs wait there.
    pub fn place(&self) -> String {
        let (session, all) = (&self.session, self.visit.scenario.steps.len());
        let place = match session.begun() {
            0 => "before the first step".into(),
            step => {
                format!("{} step {step} of {all}", if session.is_within_step() { "within" } else { "after" })
            }
        };
        let waiting = WaitingJob::lines(&session.waiting()).join("\n");
        let end = match (&session.outcome().error, session.begun()) {
            (Some(error), _) => format!("The play cannot go on: {}\n", printable(&error.to_string())),
            (None, step) if session.is_broken() => format!(
                "The play cannot go on. To watch this happen: --step {}, `attach` to the daemon, and `step`.\n",
                step.saturating_sub(1)
            ),
            (None, _) => field("waiting", &waiting),
        };
        format!("The clock stands at {}, {place}.\n{end}", session.world().now)
    }

    pub fn welcome(&mut self, entrance: &Entrance) -> String {
        let Self { declared, visit, .. } = *self;
        let mut text =
            printable(&format!("{} on {} {}", visit.scenario.name, declared.name, declared.version));
        text += &format!("\n{}", self.news());
        if self.told[0] == 0 {
            text += "Nothing has been violated so far.\n";
        }
        text.extend(visit.scenario.twin.map(|_| "Its twin is not played here.\n"));
        text += &self.place();
        if visit.is_for_person {
            let own = Vec::from_iter(entrance.commands.keys().map(|name| printable(name))).join(" ");
            text += &format!("\nThese are the cluster's own: {own}\n{HELP}");
        }
        text
    }

    pub fn verdict(&self) -> String {
        let all = &self.session.outcome().violations;
        let told = String::from_iter(all.iter().map(|own| self.violation(own)));
        format!("{told}{} so far.\n{}", counted(all.len(), "violation"), self.place())
    }

    pub fn numbered(&self, index: usize) -> Option<String> {
        let step = self.visit.scenario.steps.get(index)?;
        Some(format!("{:>2}. {}\n", index + 1, printable(&step_line(step))))
    }

    /// With a mark at the next.
    pub fn steps(&self) -> String {
        let next = self.session.begun() - usize::from(self.session.is_within_step());
        let marked =
            |index| Some(format!("{} {}", if index == next { '>' } else { ' ' }, self.numbered(index)?));
        (0..).map_while(marked).collect()
    }
}
