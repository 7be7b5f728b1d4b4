//! A node's GRES, as slurm.conf declares them.

use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use schedcheck_models::{Counts, Gpus, Name};

use super::conf::Conf;
use super::limits::MAX_GRES_OF_NODE;
use super::notes::{NOT_MODELLED, Notes, STAND_IN};
use super::place::Result;
use super::setting::Setting;

/// Counts by name and type.
pub type Gres = BTreeMap<(Name, Option<Name>), u64>;

pub fn spelled(name: Name, model: Option<Name>) -> Name {
    model.map_or(name, |model| Name::new(&format!("{name}:{model}")))
}

pub fn counts(gres: &Gres) -> Counts {
    gres.iter().map(|(&(name, model), &count)| (spelled(name, model), count)).collect()
}

pub fn gpus(gres: &Counts) -> u64 {
    let own = gres.iter().filter(|(kind, _)| kind.as_str().split(':').next() == Some(Gpus::name().as_str()));
    own.fold(0, |sum, (_, &count)| sum.saturating_add(count))
}

/// Slurm ignores the letter case of both, and the types of GPU slices hold dots, as in `1g.5gb`.
pub fn word(text: &str, conf: &Conf, notes: &mut Notes) -> Name {
    let lower = text.to_ascii_lowercase();
    let is_slice = lower.contains("g.") && lower.ends_with("gb");
    let plain = if is_slice { lower.replace('.', "_") } else { lower };
    conf.public(&plain).or((plain == "gpu").then(|| Name::new("gpu"))).unwrap_or_else(|| {
        // The same word must get the same stand-in in both files.
        let mut hasher = DefaultHasher::new();
        plain.hash(&mut hasher);
        let stand_in = format!("gres.{}", hasher.finish() % 10_000);
        notes.overridden(&stand_in, STAND_IN);
        Name::new(&stand_in)
    })
}

pub fn is_share_of_gpu(name: &str) -> bool {
    name.eq_ignore_ascii_case("mps") || name.eq_ignore_ascii_case("shard")
}

pub fn add(gres: &mut Gres, kind: (Name, Option<Name>), count: u64, setting: &Setting) -> Result<()> {
    if count > 0 {
        let total = gres.entry(kind).or_default();
        *total = total.saturating_add(count);
    }
    let cause = || setting.error(format_args!("gives a node more than {MAX_GRES_OF_NODE} kinds of GRES"));
    if gres.len() > MAX_GRES_OF_NODE { Err(cause()) } else { Ok(()) }
}

/// `K` and `KiB` are 1,024 and `KB` is 1,000, and so on up to `P`.
pub fn scaled_count(text: &str) -> Option<u64> {
    let digits = text.trim_end_matches(|char: char| char.is_ascii_alphabetic());
    let unit = text[digits.len()..].to_ascii_lowercase();
    let scale = match unit.split_at_checked(1) {
        None => 1,
        Some((prefix, "" | "ib")) => 1024_u64.pow("kmgtp".find(prefix)? as u32 + 1),
        Some((prefix, "b")) => 1000_u64.pow("kmgtp".find(prefix)? as u32 + 1),
        Some(_) => return None,
    };
    digits.parse::<u64>().ok()?.checked_mul(scale)
}

/// Reads `name[:type][:no_consume][:count][(S:sockets)],...`. `names` are those of `GresTypes`.
pub fn declared(list: &Setting, names: &HashSet<&str>, conf: &Conf, notes: &mut Notes) -> Result<Gres> {
    let mut gres = Gres::new();
    // What follows a comma in a list of sockets is no item.
    let is_item = |item: &&str| !item.bytes().all(|byte| byte.is_ascii_digit() || b"-)".contains(&byte));
    for item in list.items().filter(is_item).filter(|item| !item.eq_ignore_ascii_case("(null)")) {
        let without_sockets = item.rsplit_once('(').map_or(item, |(before, _)| before);
        if without_sockets != item {
            notes.left_out(
                "the sockets in node Gres",
                "Slurm ignores them too; Cores in gres.conf binds a GPU",
            );
        }
        let mut parts: Vec<&str> = without_sockets.split(':').take(5).collect();
        if !names.contains(item.split(':').next().unwrap_or(item)) {
            notes.left_out("GRES that GresTypes does not name", "Slurm ignores it too");
            continue;
        }
        let count = parts[1..].last().filter(|last| last.starts_with(|char: char| char.is_ascii_digit()));
        let cause =
            "must end each item in a count such as 4, 8G or 8GB, or in a type that begins with a letter";
        let count = count.map(|count| scaled_count(count).ok_or_else(|| list.error(cause))).transpose()?;
        parts.truncate(parts.len() - usize::from(count.is_some()));
        if parts.iter().any(|part| part.eq_ignore_ascii_case("no_consume")) {
            notes.left_out("GRES with no_consume", NOT_MODELLED);
        } else if is_share_of_gpu(parts[0]) {
            notes.left_out("GRES mps and shard", NOT_MODELLED);
        } else if parts.len() > 2 || parts.contains(&"") {
            return Err(list.error("must be a list such as gpu:2 or gpu:a100:4,nic:1"));
        } else {
            let kind = (word(parts[0], conf, notes), parts.get(1).map(|model| word(model, conf, notes)));
            add(&mut gres, kind, count.unwrap_or(1), list)?;
        }
    }
    if gres.keys().any(|&(name, model)| model.is_some() && gres.contains_key(&(name, None))) {
        return Err(list.error("has one GRES both with and without a type, which Slurm refuses"));
    }
    Ok(gres)
}
