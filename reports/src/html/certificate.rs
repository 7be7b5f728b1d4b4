//! A certificate as a page for printing.

use super::document::document;
use super::parts::{badge, section, table};
use crate::wording::grouped;
use crate::{CAVEAT, Certificate, Markup, Requirement, Status, markup};

fn facts(certificate: &Certificate) -> Markup {
    let Certificate { statement, suite, covered, reproduce, histories, .. } = certificate;
    let words = |features: &schedcheck_models::Features| {
        features.iter().map(|feature| feature.word()).collect::<Vec<_>>().join(", ")
    };
    let avoided = statement.declared.avoid.iter().map(|avoid| {
        format!("`{}` while a job is {}; it was sent all the same", avoid.verb, avoid.while_job)
    });
    let facts = [
        ("product", statement.product.clone()),
        ("vendor", statement.vendor.clone()),
        ("target", statement.played_on()),
        ("date", format!("{} UTC", statement.date.replace('T', " "))),
        ("tool", format!("schedcheck {}", statement.tool)),
        ("suite", format!("SHA-256 {suite}")),
        ("histories", histories.len().to_string()),
        ("played", words(covered)),
        ("declared", words(&statement.declared.features)),
        ("quirks", statement.quirks()),
    ];
    let facts = facts.into_iter().chain(avoided.map(|text| ("avoids", text)));
    let facts = facts.filter(|(_, text)| !text.is_empty());
    markup!(
        "<dl class=\"facts\">\n{}<dt>reproduce</dt><dd><pre>{}</pre></dd>\n</dl>\n",
        facts.map(|(label, text)| markup!("<dt>{}</dt><dd>{}</dd>\n", label, text)).collect::<Markup>(),
        reproduce
    )
}

fn row(requirement: &Requirement) -> Markup {
    let Requirement { result, least } = requirement;
    let status = match result.status {
        Status::Passed if !requirement.is_met() => badge(Status::NotExercised, "too seldom"),
        status => badge(status, &status.to_string()),
    };
    markup!(
        "<tr><td>{}</td><th scope=\"row\">{}</th>{}</tr>\n",
        status,
        result.id,
        [result.applied, *least, result.violated]
            .map(|count| markup!(r#"<td class="number">{}</td>"#, grouped(count)))
            .into_iter()
            .collect::<Markup>()
    )
}

pub fn render(certificate: &Certificate) -> String {
    let subject = format!("{}: profile {}", certificate.statement.product, certificate.statement.profile);
    let headings = markup!(
        r#"<th>Status</th><th>Invariant</th><th class="number">Applied</th><th class="number">Required</th><th class="number">Violated</th>"#
    );
    let shortfalls = certificate.shortfalls.iter().map(|shortfall| markup!("<li>{}</li>\n", shortfall));
    let body = [
        markup!(
            "<header>\n<p class=\"product\">schedcheck conformance certificate</p>\n<h1>{} <span>{}</span></h1>\n\
             <p class=\"summary\">Played on the target {}.</p>\n<p class=\"summary\">{}</p>\n</header>\n",
            badge(certificate.verdict.into(), certificate.word()),
            subject,
            certificate.statement.played_on(),
            CAVEAT
        ),
        section(
            "Shortfalls",
            markup!("<ul>\n{}</ul>\n", shortfalls.collect::<Markup>())
                .when(!certificate.shortfalls.is_empty()),
        ),
        section("Subject", facts(certificate)),
        section("Required invariants", table(headings, certificate.requirements.iter().map(row).collect())),
    ];
    document(&format!("{} {subject}", certificate.word()), body.into_iter().collect())
}
