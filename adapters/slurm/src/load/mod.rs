//! Whether a release starts with a site's own settings. Each that it rejects gives way to the nearest that works, so
//! that one run shows them all.

mod bench;
mod blame;
mod files;
mod nearest;
mod unheard;

use schedcheck_models::{Ground, Objection, Reception};
use schedcheck_sandbox::log::Trace;

use self::bench::{Bench, Start};
use self::blame::{Privacy, Spot};
use self::files::Part;
use crate::Outcome;
use crate::install::Install;
use crate::site::{AsWritten, Loaded, Pair, StandIn};

const IGNORING: [&str; 6] = ["ignor", "defunct", "no longer", "obsolete", "has been removed", "no effect"];
/// Far more starts than a file with a dozen wrong settings takes.
const MOST_STARTS: usize = 600;

pub fn load(install: &Install, written: &AsWritten, trace: Trace) -> Outcome<Loaded> {
    let (mut bench, privacy) = (Bench::new(install, written, trace)?, Privacy::of(written));
    let mut loaded = Loaded { works: written.clone(), ..Loaded::default() };
    for part in [Part::Controller, Part::Node] {
        let mut start = bench.start(part, &loaded.works)?;
        while !start.is_up {
            let Some((works, next, objection)) = mend(&mut bench, part, &loaded.works, &start)? else {
                loaded.stuck = Some(privacy.hide(&start.messages.join("\n")));
                break;
            };
            loaded.objections.push(objection);
            (loaded.works, start) = (works, next);
        }
        if loaded.stuck.is_some() {
            break;
        }
        warnings(install, part, &start, &mut loaded);
        loaded.shown.extend(start.shown.iter().map(|(key, value)| (key.clone(), privacy.hide(value))));
    }
    // No daemon gets these, as they need a key or a service.
    let withheld =
        written.rows.iter().flat_map(|row| &row.pairs).filter(|pair| pair.stand_in == Some(StandIn::Own));
    let lacked = withheld.filter(|pair| files::lacks_plugin(install, pair));
    loaded.objections.extend(lacked.map(|pair| objection(install, Reception::Rejected, pair, Vec::new())));
    let unheard = unheard::options(install, &loaded.works);
    let is_news = |own: &Objection| loaded.objections.iter().all(|other| other.place != own.place);
    loaded.objections.extend(Vec::from_iter(unheard.into_iter().filter(is_news)));
    for objection in &mut loaded.objections {
        let texts = objection.words.iter_mut().chain(&mut objection.instead).chain([&mut objection.setting]);
        texts.for_each(|text| *text = privacy.hide(text));
    }
    Ok(loaded)
}

fn is_ignoring(message: &str) -> bool {
    IGNORING.iter().any(|sign| message.to_ascii_lowercase().contains(sign))
}

fn objection(install: &Install, reception: Reception, pair: &Pair, words: Vec<String>) -> Objection {
    Objection {
        reception,
        place: pair.place.clone(),
        setting: nearest::spelled(pair),
        words,
        instead: None,
        ground: if files::lacks_plugin(install, pair) { Ground::Build } else { Ground::Setting },
    }
}

fn warnings(install: &Install, part: Part, start: &Start, loaded: &mut Loaded) {
    for message in &start.messages {
        // A node's daemon also speaks of this machine's hardware.
        let is_heard =
            |&(row, _): &Spot| part == Part::Controller || loaded.works.rows[row].file != "slurm.conf";
        let Some((row, pair)) = blame::named(message, &loaded.works).into_iter().find(is_heard) else {
            continue;
        };
        let pair = &loaded.works.rows[row].pairs[pair];
        let ignores = is_ignoring(message);
        let own =
            objection(install, if ignores { Reception::Ignored } else { Reception::Warned }, pair, vec![]);
        let place =
            loaded.objections.iter().position(|it| (&it.place, &it.setting) == (&own.place, &own.setting));
        let place = place.unwrap_or_else(|| {
            loaded.objections.push(own);
            loaded.objections.len() - 1
        });
        let words = &mut loaded.objections[place].words;
        words.extend((words.len() < 3 && !words.contains(message)).then(|| message.clone()));
    }
}

/// Changes one setting so that the daemon gets further. Those that its words name are tried first.
fn mend(
    bench: &mut Bench,
    part: Part,
    written: &AsWritten,
    failed: &Start,
) -> Outcome<Option<(AsWritten, Start, Objection)>> {
    let mut suspects: Vec<(Spot, &String)> = Vec::new();
    for message in failed.messages.iter().rev() {
        suspects.extend(blame::named(message, written).into_iter().map(|spot| (spot, message)));
    }
    let fatal = failed.messages.last();
    let general = blame::spots(written).filter(|&(row, _)| written.rows[row].is_general());
    let unnamed: Vec<_> = general.filter_map(|spot| Some((spot, fatal?))).collect();
    let named = suspects.len();
    for (nth, ((row, place), message)) in suspects.into_iter().chain(unnamed).enumerate() {
        let pair = &written.rows[row].pairs[place];
        for instead in nearest::candidates(pair, &failed.messages) {
            if bench.starts > MOST_STARTS {
                return Ok(None);
            }
            let changed = nearest::changed(written, pair, instead.as_ref(), blame::is_unknown_key(message));
            let start = bench.start(part, &changed)?;
            let is_gone = |own: &String| !start.messages.contains(own);
            // A change of any other setting may only bring an earlier failure.
            let gets_further =
                fatal.is_some_and(is_gone) || (blame::stops_parsing(message) && is_gone(message));
            if start.is_up || (nth < named && gets_further) {
                let is_its = |own: &&String| {
                    is_gone(own)
                        && (Some(*own) == fatal || blame::named(own, written).contains(&(row, place)))
                };
                let words = failed.messages.iter().filter(is_its).take(4).cloned().collect();
                let (culprit, instead) = nearest::difference(pair, instead.as_ref());
                let mut own = objection(bench.install, Reception::Rejected, &culprit, words);
                own.instead = instead.as_ref().map(nearest::spelled);
                let needs_more = part == Part::Node
                    || pair.stand_in.is_some()
                    || files::plugins(&culprit).next().is_some();
                let is_plain =
                    blame::stops_parsing(message) || own.words.iter().any(|words| is_ignoring(words));
                if own.ground == Ground::Setting && needs_more && !is_plain {
                    own.ground = Ground::Surroundings;
                }
                return Ok(Some((changed, start, own)));
            }
        }
    }
    Ok(None)
}
