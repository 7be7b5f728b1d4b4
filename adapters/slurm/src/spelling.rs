//! The vocabulary's values as Slurm spells them.

use schedcheck_models::{Bytes, Constraint, Counts, Measure, Name, PartitionState, ReservationFlag, Seconds};

use super::names::Names;

/// Time zero: the midnight UTC that began 2020. It lies in the past, or files would seem to come from the future.
pub const EPOCH: u64 = 1_577_836_800;

pub fn unix_time(time: Seconds) -> u64 {
    EPOCH + time.min(Seconds::MAX).0
}

pub fn instant(time: Seconds) -> String {
    format!("uts{}", unix_time(time))
}

/// Slurm itself rounds this up to minutes.
pub fn length(time: Seconds) -> String {
    match time {
        Seconds::UNLIMITED => "UNLIMITED".into(),
        Seconds(all) => {
            format!("{}-{:02}:{:02}:{:02}", all / 86_400, all / 3600 % 24, all / 60 % 60, all % 60)
        }
    }
}

pub fn mebibytes(size: Bytes) -> u64 {
    size.0.div_ceil(1 << 20)
}

/// For a size in slurm.conf, where zero would mean no bound and rounding would move one.
pub fn whole_mebibytes(size: Bytes, holder: &str) -> Result<u64, String> {
    if size.0 == 0 || !size.0.is_multiple_of(1 << 20) {
        return Err(format!("{holder} of Slurm has whole mebibytes of memory, not {size}"));
    }
    Ok(mebibytes(size))
}

pub fn grace_time(time: Seconds) -> Result<i32, String> {
    time.0.try_into().map_err(|_| format!("Slurm cannot have a grace time of {time}"))
}

/// The trackable resource that the measure counts. Measures of jobs have none, and are given the CPUs.
pub fn tres(measure: Measure, names: &Names) -> String {
    match measure {
        Measure::Nodes => "node".into(),
        Measure::Memory => "mem".into(),
        Measure::Billing => "billing".into(),
        Measure::Gres(kind) => format!("gres/{}", gres_kind(kind, names)),
        Measure::License(name) => format!("license/{}", names.word(name)),
        Measure::Cpus | Measure::RunMinutes | Measure::Jobs | Measure::Submitted | Measure::Accruing => {
            "cpu".into()
        }
    }
}

/// The same constraint on other words.
pub fn renamed(constraint: &Constraint, word: impl Fn(Name) -> Name) -> Constraint {
    let list = |features: &Vec<Name>| features.iter().copied().map(&word).collect();
    match constraint {
        Constraint::All(groups) => Constraint::All(groups.iter().map(list).collect()),
        Constraint::Any(groups) => Constraint::Any(groups.iter().map(list).collect()),
        Constraint::Same(features) => Constraint::Same(list(features)),
        Constraint::Counted(counts) => {
            Constraint::Counted(counts.iter().map(|&(feature, count)| (word(feature), count)).collect())
        }
    }
}

pub fn licenses(counts: &Counts, names: &Names) -> String {
    counts.iter().map(|(&name, count)| format!("{}:{count}", names.word(name))).collect::<Vec<_>>().join(",")
}

fn gres_kind(kind: Name, names: &Names) -> String {
    match names.gres_parts(kind) {
        (name, Some(model)) => format!("{name}:{model}"),
        (name, None) => name.to_string(),
    }
}

pub fn gres(counts: &Counts, names: &Names) -> String {
    let spell = |(&kind, count)| format!("{}:{count}", gres_kind(kind, names));
    counts.iter().map(spell).collect::<Vec<_>>().join(",")
}

pub fn partition_state(state: PartitionState) -> String {
    state.word().to_ascii_uppercase()
}

pub fn reservation_flag(flag: ReservationFlag) -> String {
    flag.word().to_ascii_uppercase().replace('-', "_")
}
