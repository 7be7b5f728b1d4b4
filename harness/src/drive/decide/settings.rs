//! Whether the site's files load: what the new release objects to that the old one does not, and which defaults change.

use std::process::Stdio;

use schedcheck_models::{Ground, Objection, Reception};
use schedcheck_reports::{Answer, Decision, SettingResult, ShownSetting, counted, quoted};
use schedcheck_slurm::site::{AsWritten, Loaded, StandIn, is_plumbing, is_policy, stand_in};

use super::{Adapter, Upgrade, as_file, on_both};

/// These differ between any two starts, or any two builds.
const PASSING: [&str; 5] = ["BOOT_TIME", "HASH_VAL", "NEXT_JOB_ID", "SLURM_CONF", "SLURM_VERSION"];

fn load(adapter: &Adapter, written: &AsWritten) -> Result<Loaded, String> {
    let file = as_file(written)?;
    let mut command = adapter(&["--load".as_ref(), "--own-settings".as_ref(), file.path().as_ref()]);
    let output = command.stdin(Stdio::null()).output().map_err(|error| error.to_string())?;
    serde_json::from_slice(&output.stdout)
        .map_err(|_| String::from_utf8_lossy(&output.stderr).into_owned())?
}

/// Returns the settings with which the old release and the new one start.
pub fn check(upgrade: &Upgrade, decision: &mut Decision) -> Option<[AsWritten; 2]> {
    if let Some(why) = &upgrade.misread {
        let what = "The releases make different clusters of the same files.".into();
        let change = "Write out each setting whose default changes, as the old release has it.".into();
        decision.because(Answer::NoGo, what, vec![why.clone()], Some(change));
    }
    let [old, new] = match on_both(|side| load(&upgrade.adapters[side], upgrade.written)) {
        [Ok(old), Ok(new)] => [old, new],
        [Err(cause), _] | [_, Err(cause)] => {
            decision.because(
                Answer::CannotTell,
                "The site's files could not be tried.".into(),
                vec![cause],
                None,
            );
            return None;
        }
    };
    for objection in &new.objections {
        let is_alike = |own: &Objection| {
            (&own.place, &own.setting, own.reception)
                == (&objection.place, &objection.setting, objection.reception)
                && own.ground == objection.ground
        };
        let on_both = old.objections.iter().any(is_alike);
        decision.settings.push(SettingResult { objection: objection.clone(), on_both });
        if !on_both || is_certain(objection) {
            weigh(objection, decision);
        }
    }
    let is_untried = |own: &&Objection| own.reception == Reception::Rejected && !is_certain(own);
    old.objections.iter().filter(is_untried).for_each(|own| untried(own, decision));
    unknown_keys(&new.works, decision);
    match (&old.stuck, &new.stuck) {
        (Some(words), _) => {
            let what = "The old release does not start with the site's files here.".into();
            decision.because(Answer::CannotTell, what, vec![words.clone()], None);
        }
        (None, Some(words)) => {
            let what = "The new release does not start, and no change of one setting helps.".into();
            decision.because(Answer::NoGo, what, vec![words.clone()], None);
        }
        (None, None) => {
            let count = upgrade.written.rows.iter().map(|row| row.pairs.len()).sum::<usize>();
            let settings = counted(count, "setting");
            decision
                .checked
                .push(format!("A controller and a node of each release read the site's {settings}."));
            defaults([&old, &new], decision);
            return Some([old.works, new.works]);
        }
    }
    None
}

/// The release starts with it at no site, whatever the old one does.
fn is_certain(objection: &Objection) -> bool {
    (objection.reception, objection.ground) == (Reception::Rejected, Ground::Setting)
}

fn key_of(objection: &Objection) -> &str {
    objection.setting.split('=').next().unwrap_or_default()
}

fn weigh(objection: &Objection, decision: &mut Decision) {
    let (setting, place) = (quoted(&objection.setting), &objection.place);
    let (what, change) = match (objection.reception, &objection.instead) {
        (Reception::Rejected, instead) => {
            let instead = instead.as_ref().map(quoted);
            let went_on = instead.as_ref().map_or("without it".into(), |instead| format!("with {instead}"));
            let build = if objection.ground == Ground::Build { ", or install its plugin" } else { "" };
            let change = instead.map_or(format!("Remove {setting} at {place}{build}."), |instead| {
                format!("Write {instead} for {setting} at {place}.")
            });
            (
                format!(
                    "The new release does not start with {setting} at {place}. The check went on {went_on}."
                ),
                change,
            )
        }
        (Reception::Ignored, _) => (
            format!("The new release ignores {setting} at {place}."),
            format!("Remove {setting} at {place}."),
        ),
        (Reception::Warned, _) => (
            format!("The new release warns of {setting} at {place}."),
            format!("Look up {setting} at {place} in the new manual."),
        ),
    };
    let allows = if objection.reception == Reception::Rejected { Answer::NoGo } else { Answer::Go };
    decision.because(allows, what, objection.words.clone(), Some(change));
}

/// The site runs the old release, so either it has another build, or the setting needs what the sandbox lacks.
fn untried(objection: &Objection, decision: &mut Decision) {
    let what = format!(
        "{} at {}: the old release does not start with it here.",
        quoted(&objection.setting),
        objection.place
    );
    if objection.ground == Ground::Build || !is_plumbing(key_of(objection), "") {
        let change = "Give `--against` the very build that the site runs, with its plugins.".into();
        decision.because(
            Answer::CannotTell,
            format!("Left out is {what}"),
            objection.words.clone(),
            Some(change),
        );
    } else {
        decision.not_checked.push(what);
    }
}

/// The release has taken a key whose value it was not given.
fn unknown_keys(works: &AsWritten, decision: &mut Decision) {
    let rows = works.rows.iter().filter(|row| row.file != "cgroup.conf");
    for pair in rows.flat_map(|row| &row.pairs).filter(|pair| pair.stand_in == Some(StandIn::Unknown)) {
        let what = format!(
            "schedcheck does not know {} at {}, and left its value out.",
            quoted(&pair.key),
            pair.place
        );
        decision.because(Answer::CannotTell, what, Vec::new(), None);
    }
}

/// Releases spell the same value differently.
fn meaning(value: &str) -> Vec<String> {
    let is_nothing =
        |item: &str| ["", "(null)", "none", "n/a", "no", "0"].contains(&item) || item.ends_with("/none");
    let items = value
        .split(',')
        .map(|item| item.trim().trim_end_matches(" sec").trim_end_matches(" min").to_lowercase());
    let mut items = Vec::from_iter(items.filter(|item| !is_nothing(item)));
    items.sort();
    items
}

fn defaults([old, new]: [&Loaded; 2], decision: &mut Decision) {
    let is_objected = |key: &str| new.objections.iter().chain(&old.objections).any(|own| key_of(own) == key);
    for (key, against) in &old.shown {
        let is_set = old.works.general().any(|pair| pair.key.eq_ignore_ascii_case(key));
        let target =
            new.shown.iter().find(|(own, _)| own.eq_ignore_ascii_case(key)).map(|(_, value)| value.clone());
        let differs = meaning(target.as_deref().unwrap_or_default()) != meaning(against)
            && (is_set || target.is_some());
        if differs && !PASSING.contains(&&**key) && stand_in(key).is_none() && !is_objected(key) {
            let (setting, against, target) =
                (key.clone(), against.clone(), target.unwrap_or("not shown".into()));
            decision.defaults.push(ShownSetting { setting, against, target, is_set });
        }
    }
    let of_policy = decision.defaults.iter().filter(|own| is_policy(&own.setting) && !own.is_set);
    let lines = Vec::from_iter(
        of_policy.map(|own| format!("{}: {} becomes {}", own.setting, own.against, own.target)),
    );
    if !lines.is_empty() {
        decision.because(
            Answer::Go,
            "Defaults of scheduling change that the site does not set.".into(),
            lines,
            None,
        );
    }
}
