//! A run as JUnit XML, in the form that both Ant's schema and Jenkins's accept.

use crate::wording::headline;
use crate::{Finding, Markup, Run, Status, Verdict, markup, terminal};

/// A test case holds the text of only so many findings.
const MOST_FINDINGS: usize = 20;

#[derive(PartialEq, Clone, Copy)]
enum End {
    Passed,
    Failure,
    Error,
    Skipped,
}

struct TestCase {
    name: String,
    end: End,
    kind: String,
    message: String,
    text: String,
}

impl TestCase {
    fn new<'a>(
        run: Run,
        name: &str,
        status: Status,
        why: &str,
        own: impl Iterator<Item = &'a Finding>,
    ) -> Self {
        let own: Vec<&Finding> =
            own.filter(|finding| finding.status() == status).take(MOST_FINDINGS).collect();
        let end = match status {
            Status::Passed => End::Passed,
            Status::Failed => End::Failure,
            Status::Unconfirmed | Status::Inconclusive if run.report.verdict != Verdict::Pass => End::Error,
            _ => End::Skipped,
        };
        let message = match own.first() {
            Some(finding) => format!("{status}: {}", headline(&finding.violation)),
            None if why.is_empty() => status.to_string(),
            None => format!("{status}: {why}"),
        };
        let text = own.into_iter().map(terminal::finding_text).collect();
        TestCase { name: name.into(), end, kind: status.to_string(), message, text }
    }

    /// It makes the file fail just when the command does.
    fn verdict(run: Run) -> Self {
        let text = run.remarks().iter().map(|(label, text)| format!("{label}: {text}\n")).collect();
        let case = TestCase::new(run, "verdict", run.report.verdict.into(), "", [].into_iter());
        TestCase { message: run.summary().to_string(), text, ..case }
    }

    fn xml(&self, class: &str) -> Markup {
        let (message, text) = (&self.message, Markup::lines(self.text.lines()));
        let end = match self.end {
            End::Passed => Markup::default(),
            End::Failure => {
                markup!(r#"<failure type="{}" message="{}">{}</failure>"#, self.kind, message, text)
            }
            End::Error => markup!(r#"<error type="{}" message="{}">{}</error>"#, self.kind, message, text),
            End::Skipped => markup!(r#"<skipped message="{}">{}</skipped>"#, message, text),
        };
        markup!(
            "    <testcase classname=\"{}\" name=\"{}\" time=\"0\">{}</testcase>\n",
            class,
            self.name,
            end
        )
    }
}

fn suite(run: Run, id: usize, name: &str, cases: &[TestCase], timestamp: &str) -> Markup {
    let count = |end| cases.iter().filter(|case| case.end == end).count();
    let class = format!("schedcheck.{name}");
    // Cases overlap and invariants have no time of their own, so the first suite has all of it.
    let seconds = if id == 0 { run.report.seconds } else { 0.0 };
    let seed = run.report.seed.map(|seed| markup!(r#"<property name="seed" value="{}"/>"#, seed));
    markup!(
        r#"  <testsuite package="schedcheck" id="{}" name="{}" tests="{}" failures="{}" errors="{}" skipped="{}" time="{}" timestamp="{}" hostname="localhost">
    <properties><property name="target" value="{}"/><property name="extent" value="{}"/>{}</properties>
{}    <system-out/>
    <system-err/>
  </testsuite>
"#,
        id,
        name,
        cases.len(),
        count(End::Failure),
        count(End::Error),
        count(End::Skipped),
        format!("{seconds:.3}"),
        timestamp,
        run.summary().subject,
        run.summary().extent,
        seed.unwrap_or_default(),
        cases.iter().map(|case| case.xml(&class)).collect::<Markup>(),
    )
}

/// `timestamp` is the end of the run in UTC, as in `2020-01-31T12:00:00`.
pub fn render(run: Run, timestamp: &str) -> String {
    let findings = || run.report.findings.iter();
    let invariants = run.report.invariants.iter().map(|result| {
        let own = findings().filter(|finding| finding.violation.invariant == result.id);
        TestCase::new(run, &result.id, result.status, "", own)
    });
    let scenarios = run.scenarios().into_iter().map(|result| {
        let own = findings().filter(|finding| finding.source.as_deref() == Some(result.source));
        TestCase::new(run, result.source, result.status, result.why, own)
    });
    let suites = [
        ("run", vec![TestCase::verdict(run)]),
        ("invariants", invariants.collect()),
        ("scenarios", scenarios.collect()),
    ];
    let suites = suites.iter().filter(|(_, cases)| !cases.is_empty()).enumerate();
    markup!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}\n<testsuites>\n{}</testsuites>\n",
        Markup::trusted(crate::SIGNATURE),
        suites.map(|(id, (name, cases))| suite(run, id, name, cases, timestamp)).collect::<Markup>()
    )
    .into_string()
}
