//! A rollup's figures against those that the judge allows.

use schedcheck_judge::{Judge, Moment};
use schedcheck_models::{BookEntry, Charge, Column, Period, Rollup, Subject};

use super::pairs::{self, Pair};
use crate::html::parts::{figure, table};
use crate::html::scene::Scene;
use crate::html::story::Story;
use crate::wording::grouped;
use crate::{Markup, Reading, markup};

const MOST_CHARGES: usize = 8;

struct PeriodFigures<'a> {
    period: Period,
    rollup: &'a Rollup,
    columns: Vec<Pair>,
    charges: Vec<Pair>,
}

fn figures<'a>(judge: &mut Judge, period: Period, rollup: &'a Rollup) -> Option<PeriodFigures<'a>> {
    let column = |(column, least, most)| {
        let (name, shown) = match column {
            Column::Allocated => ("allocated", rollup.allocated.into()),
            Column::Down => ("down", rollup.down.into()),
            Column::PlannedDown => ("planned down", rollup.planned_down.into()),
            Column::Demand => ("demand", u128::from(rollup.planned) + u128::from(rollup.overcommitted)),
            _ => ("reported", rollup.reported.into()),
        };
        Pair { name: name.into(), least, most, shown }
    };
    let mut columns = Vec::from(judge.allowed_usage(period)?.map(column));
    let parts = [rollup.allocated, rollup.down, rollup.planned_down, rollup.planned, rollup.idle];
    let (all, shown) = (rollup.reported.into(), parts.into_iter().map(u128::from).sum());
    columns.extend((all != shown).then(|| Pair {
        name: "the columns together".into(),
        least: all,
        most: all,
        shown,
    }));
    let charge = |(owner, least, most)| {
        let own = rollup
            .charges
            .iter()
            .filter(|own| Option::is_none_or(owner, |owner| owner == (own.account, own.user)));
        let name = match owner {
            Some((account, user)) => format!("{user} in {account}"),
            None => "all associations".into(),
        };
        Pair { name, least, most, shown: own.map(|own| u128::from(own.used)).sum() }
    };
    let mut charges: Vec<Pair> = judge.allowed_charges(period, rollup).into_iter().map(charge).collect();
    charges.sort_by_key(|pair| !pair.is_wrong());
    charges.truncate(MOST_CHARGES);
    Some(PeriodFigures { period, rollup, columns, charges })
}

/// Each period that was read at the story's end. What a figure may be is the judge's to say, so it follows again.
fn last_periods<'a>(story: &Story<'a>) -> Vec<PeriodFigures<'a>> {
    let history = story.history;
    let mut judge = Judge::new(history.cluster.clone().complete(), history.promises.clone(), &history.target);
    let mut periods = Vec::new();
    for exchange in story.moments.iter().map(|moment| moment.exchange) {
        let (actions, replies) = (&exchange.actions, &exchange.replies);
        judge.observe(Moment { actions, replies, observation: exchange.observation.clone() });
        periods.clear();
        for Reading { audit, books, .. } in &exchange.readings {
            let read = audit.periods.iter().zip(&books.rollups);
            periods.extend(read.filter_map(|(&period, rollup)| figures(&mut judge, period, rollup)));
            judge.audit(audit, books);
        }
    }
    periods
}

/// What the database says of a period whose columns add up, and yet cannot be right.
fn impossible(scene: &Scene, rollup: &Rollup) -> Markup {
    let Rollup { overcommitted, idle, .. } = *rollup;
    let both = format!("{} overcommitted beside {} idle", grouped(overcommitted), grouped(idle));
    let said = rollup.complaints.first().or((overcommitted > 0 && idle > 0).then_some(&both));
    said.map(|text| markup!("<p>The database says: {}</p>", scene.value(text, true))).unwrap_or_default()
}

/// What each association is billed, if the finding is about one of these figures.
fn billed(scene: &Scene, period: Period, rollup: &Rollup) -> Markup {
    let is_named =
        |own: &Charge| scene.mark.names(&format!("the billing of {} in {}", own.user, own.account));
    let mut charges = Vec::from_iter(&rollup.charges);
    charges.sort_by_key(|own| !is_named(own));
    let row = |own: &&Charge| {
        let value = scene.value(&own.billed.map_or("nothing".into(), grouped), is_named(own));
        markup!("<tr><th scope=\"row\">{} in {}</th><td>{}</td></tr>\n", own.user, own.account, value)
    };
    let rows = charges.iter().take(MOST_CHARGES).map(row).collect();
    figure(
        &format!("Billing {period}, times seconds"),
        table(markup!("<th>Charged to</th><th>Reported</th>"), rows),
    )
    .when(rollup.charges.iter().any(is_named))
}

/// The period that the finding names, or else the first that is wrong.
pub fn render(scene: &Scene) -> Markup {
    let subjects = &scene.mark.subjects;
    if !subjects.iter().any(|subject| matches!(subject, Subject::Books(_))) {
        return Markup::default();
    }
    let names = |column, period| subjects.contains(&Subject::Books(BookEntry::Usage { column, period }));
    let is_named = |period| Column::ALL.iter().any(|&column| names(column, period));
    let periods = last_periods(scene.story).into_iter();
    let telling = periods.filter(|own| is_named(own.period) || own.columns.iter().any(Pair::is_wrong));
    let Some(PeriodFigures { period, rollup, columns, charges }) =
        telling.min_by_key(|own| !is_named(own.period))
    else {
        return Markup::default();
    };
    let charges = pairs::render(scene, ["Charged to", "Expected", "Reported"], &charges, true, grouped);
    let mut columns =
        pairs::render(scene, ["Column", "Expected", "Reported"], &columns, is_named(period), grouped);
    columns += impossible(scene, rollup).when(names(Column::Total, period));
    let charges =
        figure(&format!("Charges {period}, in CPU-seconds"), charges).when(names(Column::Charges, period));
    [billed(scene, period, rollup), charges, figure(&format!("Usage {period}, in CPU-seconds"), columns)]
        .into_iter()
        .collect()
}
