//! A run as JUnit XML, in the form that both Ant's schema and Jenkins's accept.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use crate::triage::Listed;
use crate::wording::headline;
use crate::{Finding, Run, Status, Verdict, printable, terminal};

/// A test case holds the text of only so many findings.
const MOST_FINDINGS: usize = 20;

type Xml = Writer<Vec<u8>>;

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
    /// The place of its gravest finding in the report.
    rank: usize,
}

impl TestCase {
    fn new(run: Run, name: &str, status: Status, why: &str, own: &[(usize, Listed)]) -> Self {
        let end = match status {
            Status::Passed => End::Passed,
            Status::Failed => End::Failure,
            Status::Unconfirmed | Status::Inconclusive if run.report.verdict != Verdict::Pass => End::Error,
            _ => End::Skipped,
        };
        let message = match own.first().map(|(_, listed)| listed.finding) {
            Some(own) => {
                format!("{status}: {} ({}, {})", own.summary, own.severity(), headline(&own.violation))
            }
            None if why.is_empty() => status.to_string(),
            None => format!("{status}: {why}"),
        };
        let text =
            own.iter().take(MOST_FINDINGS).map(|&(_, listed)| terminal::finding_text(listed)).collect();
        let rank = own.iter().map(|(rank, _)| *rank).min().unwrap_or(usize::MAX);
        TestCase { name: name.into(), end, kind: status.to_string(), message, text, rank }
    }

    /// It makes the file fail just when the command does.
    fn verdict(run: Run) -> Self {
        let faults = run.faults().into_iter().map(|fault| {
            let gravest = fault.gravest();
            format!("{}, {}: {}\n", gravest.label, gravest.finding.severity(), printable(&fault.line()))
        });
        let reasons = run.decision().into_iter().flat_map(|decision| &decision.reasons);
        let reasons = reasons.map(|reason| (reason.allows.word(), reason.what.clone()));
        let remarks = reasons.chain(run.remarks()).map(|(label, text)| format!("{label}: {text}\n"));
        let case = TestCase::new(run, "verdict", run.report.verdict.into(), "", &[]);
        TestCase { message: run.summary().to_string(), text: faults.chain(remarks).collect(), ..case }
    }

    fn write(&self, xml: &mut Xml, class: &str) -> io::Result<()> {
        let (name, message) = (printable(&self.name), printable(&self.message));
        let case = xml.create_element("testcase");
        let case = case.with_attributes([("classname", class), ("name", &name), ("time", "0")]);
        let (tag, kind) = match self.end {
            End::Passed => return case.write_empty().map(drop),
            End::Failure => ("failure", Some(("type", &self.kind[..]))),
            End::Error => ("error", Some(("type", &self.kind[..]))),
            End::Skipped => ("skipped", None),
        };
        let text = Vec::from_iter(self.text.lines().map(printable)).join("\n");
        let end = |xml: &mut Xml| {
            let end = xml.create_element(tag).with_attributes(kind).with_attribute(("message", &message[..]));
            end.write_text_content(BytesText::new(&text)).map(drop)
        };
        case.write_inner_content(end).map(drop)
    }
}

fn write_suite(
    xml: &mut Xml,
    run: Run,
    id: usize,
    name: &str,
    cases: &[TestCase],
    timestamp: &str,
) -> io::Result<()> {
    let count = |end| cases.iter().filter(|case| case.end == end).count().to_string();
    let attributes = [
        ("id", id.to_string()),
        ("package", "schedcheck".into()),
        ("name", name.into()),
        ("tests", cases.len().to_string()),
        ("failures", count(End::Failure)),
        ("errors", count(End::Error)),
        ("skipped", count(End::Skipped)),
        ("time", format!("{:.3}", if id == 0 { run.report.seconds } else { 0.0 })),
        ("timestamp", printable(timestamp)),
        ("hostname", "localhost".into()),
    ];
    let (summary, seed) = (run.summary(), run.report.seed.map(|seed| ("seed", seed.to_string())));
    let properties = |xml: &mut Xml| {
        for (name, value) in [("target", summary.subject), ("extent", summary.extent)].into_iter().chain(seed)
        {
            let attributes = [("name", name), ("value", &printable(&value))];
            xml.create_element("property").with_attributes(attributes).write_empty()?;
        }
        Ok(())
    };
    let content = |xml: &mut Xml| {
        xml.create_element("properties").write_inner_content(properties)?;
        cases.iter().try_for_each(|case| case.write(xml, &format!("schedcheck.{name}")))?;
        ["system-out", "system-err"]
            .into_iter()
            .try_for_each(|tag| xml.create_element(tag).write_empty().map(drop))
    };
    let attributes = attributes.iter().map(|(key, value)| (*key, &value[..]));
    xml.create_element("testsuite").with_attributes(attributes).write_inner_content(content).map(drop)
}

/// `timestamp` is the end of the run in UTC, as in `2020-01-31T12:00:00`.
pub fn render(run: Run, timestamp: &str) -> String {
    let findings = run.findings();
    let case = |name: &str, status: Status, why: &str, is_own: &dyn Fn(&Finding) -> bool| {
        let own = findings.iter().copied().enumerate().filter(|(_, listed)| {
            let counts = listed.status() == status || listed.status() == Status::Tolerated;
            counts && !listed.is_healed && is_own(listed.finding)
        });
        TestCase::new(run, name, status, why, &own.collect::<Vec<_>>())
    };
    let invariants = run.report.invariants.iter();
    let invariants =
        invariants.map(|own| case(&own.id, own.status, "", &|found| found.violation.invariant == own.id));
    let scenarios = run.scenarios().into_iter().map(|own| {
        case(own.source, own.status, own.why, &|found| found.source.as_deref() == Some(own.source))
    });
    let mut suites = [
        ("run", vec![TestCase::verdict(run)]),
        ("invariants", invariants.collect()),
        ("scenarios", scenarios.collect()),
    ];
    suites.iter_mut().for_each(|(_, cases)| cases.sort_by_key(|case| case.rank));
    let content = |xml: &mut Xml| {
        let mut suites = suites.iter().filter(|(_, cases)| !cases.is_empty()).enumerate();
        suites.try_for_each(|(id, (name, cases))| write_suite(xml, run, id, name, cases, timestamp))
    };
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    let signature = crate::SIGNATURE.trim_start_matches("<!--").trim_end_matches("-->");
    [Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)), Event::Comment(BytesText::new(signature))]
        .into_iter()
        .try_for_each(|event| xml.write_event(event))
        .and_then(|()| xml.create_element("testsuites").write_inner_content(content).map(drop))
        .expect("writing to memory cannot fail");
    String::from_utf8_lossy(&xml.into_inner()).into_owned() + "\n"
}
