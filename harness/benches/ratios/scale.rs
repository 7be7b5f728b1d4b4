//! How the cost of a checked replay grows, on invented traces that keep the machine about 70% full.

use std::io::{BufWriter, Write};

use tempfile::NamedTempFile;

use crate::process::{Cost, least, schedcheck};
use crate::{Dice, row};

/// Jobs take the same shares of a machine of any size.
fn trace(jobs: u32, nodes: u32) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    let (mut out, mut dice, mut submit) = (BufWriter::new(file.reopen().unwrap()), Dice(1), 0);
    writeln!(out, "; MaxProcs: {nodes}").unwrap();
    for job in 1..=jobs {
        let size = nodes * dice.pick(&[1, 1, 1, 1, 2, 2, 3, 4, 4, 4, 5, 8, 8, 12, 16, 74]) / 100;
        let limit = dice.pick(&[600, 1_800, 3_600, 14_400, 43_200]);
        let runtime = limit * dice.pick(&[1, 7, 23, 48, 71, 96, 100]) / 100;
        submit += dice.pick(&[0, 13, 171, 607, 1_409, 2_731]);
        writeln!(out, "{job} {submit} -1 {runtime} {size} -1 -1 {size} {limit}").unwrap();
    }
    out.flush().unwrap();
    file
}

fn replay(trace: &NamedTempFile) -> Cost {
    schedcheck(&["replay", trace.path().to_str().unwrap()]).0
}

fn growth(work: &str, goal: &str, [small, large]: [f64; 2]) {
    row(
        work,
        format!("{:.1} times the time", large / small),
        goal,
        format!("{large:.2} s against {small:.2} s"),
    );
}

pub fn jobs() {
    let [small, large] = [100_000, 1_000_000].map(|jobs| replay(&trace(jobs, 100)));
    growth("1,000,000 jobs against 100,000", "at most 12", [small.cpu_seconds, large.cpu_seconds]);
    let megabytes = |cost: Cost| format!("{:.0} MB", cost.peak_megabytes);
    row("memory for 1,000,000 jobs", megabytes(large), "under 500", megabytes(small) + " for 100,000");
}

pub fn nodes() {
    let [small, large] = [5_576, 55_760].map(|nodes| trace(100, nodes));
    let times = least(2, [&|| replay(&small), &|| replay(&large)]);
    growth("55,760 nodes against 5,576, with jobs ten times as wide", "at most 15", times);
}
