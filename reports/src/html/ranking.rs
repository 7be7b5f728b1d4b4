//! The page's first screen: how many faults there are of each severity, and the gravest of them.

use super::parts::{badge, prose, severity_badge};
use crate::triage::{Fault, Listed};
use crate::wording::counted;
use crate::{Markup, markup};

const MOST_RANKED: usize = 10;
const MOST_LINKS: usize = 4;

/// The faults that stand together under one heading.
pub(super) fn tiers<'a, 'b>(faults: &'a [Fault<'b>]) -> impl Iterator<Item = &'a [Fault<'b>]> {
    let tier = |own: Listed| (own.is_healed, own.is_new(), own.finding.inherited, own.finding.severity());
    faults.chunk_by(move |a, b| tier(a.gravest()) == tier(b.gravest()))
}

/// As in `crash: 2 new faults`.
pub(super) fn tier_title(tier: &[Fault]) -> Markup {
    let first = tier[0].gravest();
    let noun = match first {
        Listed { is_healed: true, .. } => "healed fault",
        _ if first.is_new() => "new fault",
        _ if first.finding.inherited => "inherited fault",
        _ => "known fault",
    };
    markup!("{} {}", severity_badge(first.finding.severity()), counted(tier.len(), noun))
}

fn row(fault: &Fault) -> Markup {
    let first = fault.gravest();
    let link = |listed: &Listed| markup!(r##" <a href="#{}">#{}</a>"##, listed.anchor(), listed.number);
    markup!(
        "<li>{}<a href=\"#{}\">{}</a><span class=\"numbers\">{}{} {}</span></li>\n",
        severity_badge(first.finding.severity()),
        first.anchor(),
        prose(&fault.title()),
        fault.0.iter().take(MOST_LINKS).map(link).collect::<Markup>(),
        markup!(" …").when(fault.0.len() > MOST_LINKS),
        badge(first.status(), first.label)
    )
}

pub(super) fn render(faults: &[Fault]) -> Markup {
    let count =
        |tier: &[Fault]| markup!(r##"<a href="#{}">{}</a>"##, tier[0].gravest().anchor(), tier_title(tier));
    let more = faults.get(MOST_RANKED).map(|next| {
        let more = counted(faults.len() - MOST_RANKED, "more fault");
        markup!(r##"<p><a href="#{}">and {}</a></p>"##, next.gravest().anchor(), more)
    });
    markup!(
        "<nav class=\"ranking\" aria-label=\"The gravest faults\">\n<p class=\"counts\">{}</p>\n<ol>\n{}</ol>\n{}</nav>\n",
        tiers(faults).map(count).collect::<Markup>().when(faults.len() > 1),
        faults.iter().take(MOST_RANKED).map(row).collect::<Markup>(),
        more.unwrap_or_default()
    )
    .when(!faults.is_empty())
}
