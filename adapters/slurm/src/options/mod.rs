//! The table of options: what a step's `slurm` list may hold. Scenario files are checked against it on every system.

mod form;

use std::sync::LazyLock;

use schedcheck_models::{Action, Event, Feature, Holder, Offer};

use self::form::Form;

/// The year and month of a release: 22.05.8 is `(22, 5)`.
pub type Release = (u32, u32);

/// Older manuals were not read for the table.
const OLDEST: Release = (20, 11);
/// A command line has room for far more, and no scenario needs it.
const MOST_BYTES: usize = 1024;

struct Row {
    offer: Offer,
    form: Form,
    since: Release,
    until: Option<Release>,
    /// An option of the adapter's own that Slurm does not take beside this one.
    replaces: Option<&'static str>,
    /// The words of the vocabulary whose effect it would undo.
    undoes: Option<Feature>,
    /// Of an event.
    recipe: &'static str,
}

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let lines = [include_str!("table.txt"), include_str!("events.txt")]
        .into_iter()
        .flat_map(str::lines)
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    let (mut holder, mut rows) = (Holder::Submit, Vec::<Row>::new());
    for line in lines {
        if let Some((recipe, row)) = line.trim_start().strip_prefix(":: ").zip(rows.last_mut()) {
            row.recipe = recipe;
            continue;
        }
        match line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            Some(word) => holder = word.parse().expect("the tests read the table"),
            None => rows.push(row(holder, line).unwrap_or_else(|| panic!("a bad row of options: {line}"))),
        }
    }
    rows
});

/// Reads `22.05.8` and `26.11.0-0rc1`.
pub fn release(version: &str) -> Option<Release> {
    let mut numbers = version.split(['.', '-']).map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}

fn row(holder: Holder, line: &'static str) -> Option<Row> {
    let columns: Vec<&str> = line.split_whitespace().collect();
    let ([key, form, values, aspects], notes) = columns.split_first_chunk()?;
    let items = |column: &'static str, sign| column.split(sign).filter(move |_| column != "-");
    let offer = Offer {
        holder,
        key: key.to_string(),
        values: items(values, ';').map(|value| if value == "_" { "" } else { value }.into()).collect(),
        disturbs: items(aspects, ',').map(|aspect| aspect.parse().ok()).collect::<Option<_>>()?,
        needs: Vec::new(),
        submitted_as: None,
        unsaved: false,
        with: None,
        weight: None,
    };
    let mut row = Row {
        offer,
        form: Form::named(form)?,
        since: OLDEST,
        until: None,
        replaces: None,
        undoes: None,
        recipe: "",
    };
    for note in notes {
        match note.split_once('=').unwrap_or((note, "")) {
            ("since", version) => row.since = release(version)?,
            ("until", version) => row.until = Some(release(version)?),
            ("needs", feature) => row.offer.needs.push(feature.parse().ok()?),
            ("as", key) => row.offer.submitted_as = Some(key.into()),
            ("replaces", key) => row.replaces = Some(key),
            ("undoes", feature) => row.undoes = Some(feature.parse().ok()?),
            ("with", setting) => row.offer.with = Some(setting.into()),
            ("weight", times) => row.offer.weight = Some(times.parse().ok()?),
            ("unsaved", "") => row.offer.unsaved = true,
            _ => return None,
        }
    }
    Some(row)
}

fn find(holder: Holder, option: &str) -> Option<(&'static Row, Option<&str>)> {
    let own = ROWS.iter().filter(|row| row.offer.holder == holder);
    own.into_iter().find_map(|row| Some((row, row.offer.rest_of(option)?.strip_prefix('='))))
}

/// Those of every release.
pub fn all() -> impl Iterator<Item = &'static Offer> {
    ROWS.iter().map(|row| &row.offer)
}

/// For people: each option's place and key, with its values, releases and aspects.
pub fn rows() -> Vec<(String, String)> {
    let spelled = |(year, month): Release| format!("{year}.{month:02}");
    let line = |Row { offer, since, until, .. }: &Row| {
        let values = offer.values.iter().map(|value| if value.is_empty() { "(none)" } else { value });
        let aspects = Vec::from_iter(offer.disturbs.iter().map(|aspect| aspect.word())).join(", ");
        let parts = [
            (!offer.values.is_empty()).then(|| format!("such as {}", Vec::from_iter(values).join(" "))),
            (*since > OLDEST).then(|| format!("from {}", spelled(*since))),
            until.map(|last| format!("up to {}", spelled(last))),
            (!aspects.is_empty()).then(|| format!("disturbs {aspects}")),
        ];
        (format!("{} {}", offer.holder, offer.key), Vec::from_iter(parts.into_iter().flatten()).join("; "))
    };
    ROWS.iter().map(line).collect()
}

/// Those that this version of Slurm has.
pub fn offers(version: &str) -> Vec<Offer> {
    let release = release(version).unwrap_or_default();
    let has_it = |row: &&Row| row.since <= release && row.until.is_none_or(|last| release <= last);
    ROWS.iter().filter(has_it).map(|row| row.offer.clone()).collect()
}

/// The allow-list. An error gives the cause and the cure.
pub fn check(holder: Holder, option: &str) -> Result<(), String> {
    let shown: String = option.escape_debug().take(80).collect();
    let Some((row, value)) = find(holder, option) else {
        let others = ROWS.iter().filter(|row| row.offer.rest_of(option).is_some());
        let places = Vec::from_iter(others.map(|row| format!("`{}`", row.offer.holder))).join(" or ");
        let hint = if places.is_empty() { places } else { format!(", but one of {places}") };
        return Err(format!(
            "`{shown}` is no option that a scenario may give here{hint}; see `schedcheck list options`"
        ));
    };
    if option.len() > MOST_BYTES {
        return Err(format!("`{shown}...` is longer than {MOST_BYTES} bytes"));
    }
    let checked = row.form.check(value, &row.offer.values);
    checked.map_err(|wanted| format!("`{shown}` is not allowed: {} takes {wanted}", row.offer.key))
}

pub fn check_action(action: &Action) -> Result<(), String> {
    let Some((holder, options)) = action.options() else { return Ok(()) };
    options.iter().try_for_each(|option| check(holder, option))
}

/// The action's options that would undo what the words of a feature say, each with that feature.
pub fn rivals(action: &Action) -> impl Iterator<Item = (&str, Feature)> {
    action.options().into_iter().flat_map(|(holder, options)| {
        options.iter().filter_map(move |option| Some((option.as_str(), find(holder, option)?.0.undoes?)))
    })
}

/// What is done for an event, with its value.
pub fn recipe(event: &Event) -> Option<(&'static str, &str)> {
    let [option] = &event.slurm[..] else { return None };
    find(event.holder(), option).map(|(row, value)| (row.recipe, value.unwrap_or_default()))
}

/// Puts the action's options into its command line, before the last `kept` words.
pub fn add_to(words: &mut Vec<String>, action: &Action, kept: usize) {
    let Some((holder, options)) = action.options() else { return };
    let last = words.split_off(words.len() - kept);
    for key in options.iter().filter_map(|option| find(holder, option)?.0.replaces) {
        words.retain(|word| word.split('=').next() != Some(key));
    }
    // Only sbatch has optional values. Elsewhere an empty one clears the field.
    let spelled = options.iter().map(|option| match find(holder, option) {
        Some((row, None)) if holder != Holder::Submit && row.form != Form::Flag => format!("{option}="),
        _ => option.clone(),
    });
    words.extend(spelled.chain(last));
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use schedcheck_models::{Cluster, Request};

    use super::*;
    use crate::overrides::Overrides;

    fn samples(offer: &Offer) -> Vec<String> {
        let named = |value: &String| value.replace(['{', '}'], "");
        let values = offer.values.iter().map(named).chain(offer.values.is_empty().then(String::new));
        values.map(|value| format!("{}={value}", offer.key).trim_end_matches('=').into()).collect()
    }

    #[test]
    fn each_row_stands_once_and_allows_its_own_values() {
        let keys: BTreeSet<_> = all().map(|offer| (offer.holder, offer.key.to_lowercase())).collect();
        assert!(keys.len() == ROWS.len() && keys.len() >= 250, "{} of {}", keys.len(), ROWS.len());
        for offer in all() {
            for option in samples(offer) {
                assert_eq!(check(offer.holder, &option), Ok(()));
                if let (Holder::Cluster, Some((key, value))) = (offer.holder, option.split_once('=')) {
                    let cluster =
                        Cluster { slurm: [(key.into(), value.into())].into(), ..Cluster::default() };
                    assert!(Overrides::of(&cluster).is_ok(), "{option}");
                }
            }
            let is_event = matches!(offer.holder, Holder::JobEvent | Holder::NodeEvent | Holder::Event);
            assert_eq!(find(offer.holder, &offer.key).map(|(row, _)| !row.recipe.is_empty()), Some(is_event));
            let is_submitted = |key: &String| find(Holder::Submit, key).is_some();
            assert!(offer.submitted_as.iter().all(is_submitted), "{}", offer.key);
        }
    }

    #[test]
    fn no_option_names_a_program_a_path_a_host_or_a_cluster() {
        let of_submit = [
            "--wrap=id",
            "--output=x",
            "-o",
            "--chdir=x",
            "--clusters=other",
            "--com=a",
            "--export=LD_PRELOAD=x",
            "--export-file=x",
            "--get-user-env",
            "--mail-user=a@b",
            "--container=x",
            "--bbf=x",
            "--uid=0",
            "--dependency=afterok:1",
            "--contiguous=x",
            "--comment",
            "script",
        ];
        let others = [
            (Holder::Update, "StdOut=x"),
            (Holder::Update, "WorkDir=x"),
            (Holder::Update, "JobId=1"),
            (Holder::Update, "Clusters=other"),
            (Holder::Node, "NodeAddr=x"),
            (Holder::Node, "NodeHostname=x"),
            (Holder::Node, "State=POWER_UP"),
            (Holder::Partition, "AllocNodes=x"),
            (Holder::Account, "Cluster=other"),
            (Holder::Account, "File=x"),
        ];
        for (holder, option) in of_submit.map(|option| (Holder::Submit, option)).into_iter().chain(others) {
            assert!(check(holder, option).is_err(), "{option}");
        }
        for offer in all() {
            for value in ["/bin/sh", "../x", "gres/../x", "a b", "a\nEpilog=x", "a;b", "$(id)", "'", "\"", ""]
            {
                assert!(
                    check(offer.holder, &format!("{}={value}", offer.key)).is_err(),
                    "{}={value}",
                    offer.key
                );
            }
        }
    }

    #[test]
    fn an_error_says_what_to_write() {
        assert_eq!(
            check(Holder::Submit, "--nice=abc").unwrap_err(),
            "`--nice=abc` is not allowed: --nice takes a number"
        );
        assert!(check(Holder::Submit, "Nice=1").unwrap_err().contains("here, but one of `update`;"));
    }

    #[test]
    fn a_release_offers_only_what_it_has() {
        let has = |version, key| offers(version).iter().any(|offer| offer.key == key);
        assert_eq!(["22.05.8", "26.05.5"].map(|version| has(version, "--extra")), [false, true]);
        assert_eq!(["22.05.8", "26.05.5"].map(|version| has(version, "ExclusiveUser")), [true, false]);
        assert_eq!(offers("16.05.9"), []);
    }

    #[test]
    fn an_option_takes_the_place_of_one_that_it_excludes() {
        let request =
            Request { slurm: vec!["--mem-per-cpu=2".into(), "--nice".into()], ..Request::default() };
        let mut words = ["--mem=1M", "--hold", "script"].map(String::from).to_vec();
        add_to(&mut words, &Action::Submit(Box::new(request)), 1);
        assert_eq!(words, ["--hold", "--mem-per-cpu=2", "--nice", "script"]);
    }
}
