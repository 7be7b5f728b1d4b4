//! The vocabulary's values as Slurm spells them.

use schedcheck_models::{Bytes, Counts, PartitionState, ReservationFlag, Seconds};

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

pub fn licenses(counts: &Counts, names: &Names) -> String {
    counts.iter().map(|(&name, count)| format!("{}:{count}", names.word(name))).collect::<Vec<_>>().join(",")
}

pub fn gres(counts: &Counts, names: &Names) -> String {
    let spell = |(&kind, count)| match names.gres_parts(kind) {
        (name, Some(model)) => format!("{name}:{model}:{count}"),
        (name, None) => format!("{name}:{count}"),
    };
    counts.iter().map(spell).collect::<Vec<_>>().join(",")
}

pub fn partition_state(state: PartitionState) -> String {
    state.word().to_ascii_uppercase()
}

pub fn reservation_flag(flag: ReservationFlag) -> String {
    flag.word().to_ascii_uppercase().replace('-', "_")
}
