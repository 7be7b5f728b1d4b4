//! A certificate as a page for printing, on one sheet or two.

use schedcheck_models::{Feature, those};

use super::document::document;
use super::parts::{badge, prose, section, severity_badge, table};
use crate::wording::{counted, few, grouped};
use crate::{CAVEAT, Certificate, CertifiedFault, Markup, Requirement, Statement, Status, markup};

const MOST_FAULTS: usize = 12;

fn list(items: impl IntoIterator<Item = Markup>) -> Markup {
    let items: Markup = items.into_iter().map(|item| markup!("<li>{}</li>\n", item)).collect();
    let has_any = !items.is_empty();
    markup!("<ul>\n{}</ul>\n", items).when(has_any)
}

fn facts<'a>(facts: impl IntoIterator<Item = (&'a str, String)>) -> Markup {
    let given = facts.into_iter().filter(|(_, text)| !text.is_empty());
    let rows = given.map(|(label, text)| markup!("<dt>{}</dt><dd>{}</dd>\n", label, text));
    markup!("<dl class=\"facts\">\n{}</dl>\n", rows.collect::<Markup>())
}

fn words<'a>(features: impl IntoIterator<Item = &'a Feature>) -> String {
    Vec::from_iter(features.into_iter().map(|feature| feature.word())).join(", ")
}

fn tested(Certificate { statement, suite, covered, cases, .. }: &Certificate) -> Markup {
    let own = [
        ("product", statement.product.clone()),
        ("vendor", statement.vendor.clone()),
        ("target", statement.played_on()),
        ("settings", statement.settings()),
        ("baseline", statement.baseline.iter().map(|own| own.played_on()).collect()),
        ("date", format!("{} UTC", statement.date.replace('T', " "))),
        ("harness", format!("schedcheck {}", statement.tool)),
        ("played", format!("{} with {}", counted(*cases, "case"), words(covered))),
        ("suite", format!("SHA-256 {suite}")),
    ];
    let files = statement.files.iter().map(|(name, digest)| (name.as_str(), format!("SHA-256 {digest}")));
    facts(own.into_iter().chain(files))
}

fn untested(Certificate { statement, covered, .. }: &Certificate) -> Markup {
    let Statement { declared, profile, .. } = statement;
    let avoided = declared.avoid.iter().map(|avoid| {
        ("avoids", format!("`{}` while a job is {}; it was sent all the same", avoid.verb, avoid.while_job))
    });
    let own = [
        (
            "always",
            format!("speed, scale, real hardware and storage, security, and every profile but {profile}"),
        ),
        ("features", words(declared.features.difference(covered))),
        ("quirks", statement.quirks()),
    ];
    let of_tool = declared.buffer_tool.iter().map(|tool| {
        let parts = [
            ("calls that overlap, Slurm's time-outs, status queries, changes of granularity", true),
            ("persistent buffers", !tool.plugin.has_persistent_buffers()),
            ("written scenarios with other pools than its own", !tool.takes_pools),
        ];
        ("of the tool", Vec::from_iter(those(parts)).join(", "))
    });
    facts(own.into_iter().chain(of_tool).chain(avoided))
}

fn faults(certificate: &Certificate, inherited: bool) -> Markup {
    let fault = |CertifiedFault { number, summary, severity, .. }: &CertifiedFault| {
        let link = markup!("<a href=\"report.html#finding-{}\">report.html, finding {}</a>", number, number);
        markup!("{} {} ({})", severity_badge(*severity), prose(summary), link)
    };
    let own = Vec::from_iter(certificate.faults.iter().filter(|own| own.inherited == inherited));
    let more = own.len().checked_sub(MOST_FAULTS).filter(|&more| more > 0);
    let more = more.map(|more| markup!("<a href=\"report.html\">and {} more in report.html</a>", more));
    // The shortfalls begin with one for each fault.
    let others =
        if inherited { &certificate.inherited[own.len()..] } else { &certificate.shortfalls[own.len()..] };
    let others = few(others.iter().cloned()).into_iter().map(|text| markup!("{}", text));
    list(own.into_iter().take(MOST_FAULTS).map(fault).chain(more).chain(others))
}

fn row(requirement: &Requirement) -> Markup {
    let Requirement { result, least } = requirement;
    let status = match result.status {
        Status::Passed if !requirement.is_met() => badge(Status::NotExercised, "too seldom"),
        status => badge(status, &status.to_string()),
    };
    let rule = result.rule();
    let counts = [result.applied, *least, result.violated]
        .map(|count| markup!(r#"<td class="number">{}</td>"#, grouped(count)));
    markup!(
        "<tr><td>{}</td><th scope=\"row\">{}</th><td>{}</td>{}</tr>\n",
        status,
        result.id,
        prose(rule.split_inclusive(". ").next().unwrap_or_default().trim()),
        counts.into_iter().collect::<Markup>()
    )
}

fn checking(certificate: &Certificate) -> Markup {
    markup!(
        "<p>In the folder of this page, with the vendor's public key in the file SIGNERS:</p>\n\
         <pre>schedcheck verify --signers SIGNERS .</pre>\n\
         <p>A bundle without SHA256SUMS.sig is unsigned, and verifies only without <code>--signers</code>. {} \
         To play the profile yourself:</p>\n<pre>{}</pre>\n",
        CAVEAT,
        certificate.reproduce
    )
}

pub fn render(certificate: &Certificate) -> String {
    let subject = format!("{}: profile {}", certificate.statement.product, certificate.statement.profile);
    let headings = markup!(
        r#"<th>Status</th><th>Invariant</th><th>Rule</th><th class="number">Applied</th><th class="number">Required</th><th class="number">Violated</th>"#
    );
    let body = [
        markup!(
            "<header>\n<p class=\"product\">schedcheck conformance certificate</p>\n<h1>{} <span>{}</span></h1>\n\
             <p class=\"summary\">Played on the target {}.</p>\n{}</header>\n",
            badge(certificate.verdict.into(), certificate.word()),
            subject,
            certificate.statement.played_on(),
            certificate
                .proviso()
                .map(|text| markup!("<p class=\"summary\"><strong>{}</strong></p>\n", text))
                .unwrap_or_default()
        ),
        section("Shortfalls", faults(certificate, false)),
        section("What was tested", tested(certificate)),
        section("What was not tested", untested(certificate)),
        section("How to verify it", checking(certificate)),
        section("Inherited from the baseline", faults(certificate, true)),
        section("Required invariants", table(headings, certificate.requirements.iter().map(row).collect())),
    ];
    let body = markup!("<div class=\"certificate\">\n{}</div>\n", body.into_iter().collect::<Markup>());
    document(&format!("{} {subject}", certificate.word()), body)
}
