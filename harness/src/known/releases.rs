//! The releases of schedulers that the catalogue knows.

use std::fmt;

use serde::Deserialize;

/// A release, or an upgrade between two. Its faults are a built-in known file. Only Slurm's names lack the scheduler.
#[derive(Debug, PartialEq, Eq)]
pub struct Release {
    pub name: &'static str,
    /// What was run to see its faults.
    pub tested: &'static str,
}

/// In the order that a range follows.
pub const RELEASES: &[Release] = &[
    Release { name: "15.08.6", tested: "Slurm 15.08.6" },
    Release { name: "15.08-bgp", tested: "Slurm 15.08.6 as it emulates a Blue Gene/P" },
    Release { name: "15.08-bgq", tested: "Slurm 15.08.6 as it emulates a Blue Gene/Q" },
    Release { name: "20.11", tested: "Slurm 20.11.4" },
    Release { name: "22.05", tested: "Slurm 22.05.8" },
    Release { name: "23.02", tested: "Slurm 23.02.8" },
    Release { name: "23.11", tested: "Slurm 23.11.11" },
    Release { name: "24.05", tested: "Slurm 24.05.8" },
    Release { name: "24.11", tested: "Slurm 24.11.5" },
    Release { name: "25.05", tested: "Slurm 25.05.8" },
    Release { name: "25.11", tested: "Slurm 25.11.7" },
    Release { name: "26.05", tested: "Slurm 26.05.5" },
    Release { name: "20.11-to-22.05", tested: "the upgrade from Slurm 20.11.4 to 22.05.8" },
    Release { name: "22.05-to-23.11", tested: "the upgrade from Slurm 22.05.8 to 23.11.11" },
    Release { name: "gridengine-8.1", tested: "Grid Engine 8.1.9" },
];

impl Release {
    pub fn is_slurm(&self) -> bool {
        self.name.starts_with(|first: char| first.is_ascii_digit())
    }
}

/// Written as `[20.11, 23.02..24.11]`. A range has both its ends, so a new release inherits no fault.
#[derive(Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Releases(Vec<&'static [Release]>);

impl TryFrom<Vec<String>> for Releases {
    type Error = String;

    fn try_from(words: Vec<String>) -> Result<Self, String> {
        let place = |name: &str| RELEASES.iter().position(|release| release.name == name);
        let range = |word: &str| {
            let (first, last) = word.split_once("..").unwrap_or((word, word));
            RELEASES.get(place(first)?..=place(last)?).filter(|range| !range.is_empty())
        };
        let ranges =
            words.iter().map(|word| range(word).ok_or(format!("`{word}` is no release and no range")));
        ranges.collect::<Result<_, _>>().map(Releases)
    }
}

impl Releases {
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().flat_map(|range| range.iter()).map(|release| release.name)
    }

    pub fn scheduler(&self) -> &'static str {
        if self.0.iter().flat_map(|range| range.iter()).all(Release::is_slurm) {
            "Slurm"
        } else {
            "Grid Engine"
        }
    }

    pub fn has(&self, release: &str) -> bool {
        self.names().any(|name| name == release)
    }
}

impl fmt::Display for Releases {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let ranges = self.0.iter().map(|range| match range {
            [first, .., last] => format!("{} to {}", first.name, last.name),
            one => one.iter().map(|release| release.name).collect(),
        });
        f.write_str(&ranges.collect::<Vec<_>>().join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::Releases;

    fn read(words: &[&str]) -> Result<Releases, String> {
        Releases::try_from(words.iter().map(|word| word.to_string()).collect::<Vec<_>>())
    }

    #[test]
    fn a_range_has_both_its_ends_and_runs_forward() {
        let releases = read(&["20.11", "23.11..24.11"]).unwrap();
        assert!(releases.names().eq(["20.11", "23.11", "24.05", "24.11"]));
        assert_eq!(releases.to_string(), "20.11, 23.11 to 24.11");
        for word in ["21.08", "23.02..22.05", "26.05..22.05", "22.05.."] {
            assert!(read(&[word]).is_err(), "{word}");
        }
    }
}
