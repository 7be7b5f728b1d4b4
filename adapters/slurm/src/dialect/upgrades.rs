//! Which releases read the state of which.

use crate::options::{Release, release};

/// From 23.11 on, a release comes every May and November.
const IRREGULAR: [Release; 10] =
    [(15, 8), (16, 5), (17, 2), (17, 11), (18, 8), (19, 5), (20, 2), (20, 11), (21, 8), (22, 5)];

/// The releases after `old`, up to and with `new`.
fn between(old: Release, new: Release) -> Vec<Release> {
    let regular = (23..=new.0.min(99)).flat_map(|year| [(year, if year == 23 { 2 } else { 5 }), (year, 11)]);
    IRREGULAR.into_iter().chain(regular).filter(|&release| old < release && release <= new).collect()
}

/// Slurm reads the state of the two releases before its own, and from 24.11 on of three.
fn reach(release: Release) -> usize {
    if release < (24, 11) { 2 } else { 3 }
}

/// The fewest releases by way of which `old` gets to `new`.
fn stops(mut old: Release, new: Release) -> Vec<String> {
    let furthest = || {
        let later = between(old, new).into_iter().zip(1..);
        (old, _) = later.filter(|&(release, steps)| steps <= reach(release)).last()?;
        (old != new).then(|| format!("{}.{:02}", old.0, old.1))
    };
    std::iter::from_fn(furthest).collect()
}

pub fn check_upgrade(from: &str, to: &str) -> Result<(), String> {
    let [old, new] = [from, to].map(|version| release(version).unwrap_or_default());
    let (steps, reach) = (between(old, new).len(), reach(new));
    if new < old {
        Err(format!("Slurm {to} is older than {from}. Name the older release first"))
    } else if steps > reach {
        Err(format!(
            "Slurm {to} reads the state of the {reach} releases before it, and {from} is {steps} behind. \
             Upgrade by way of {}",
            stops(old, new).join(" and then ")
        ))
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_upgrade_that_slurm_supports_is_tried() {
        let is_tried = |(from, to)| check_upgrade(from, to).is_ok();
        assert_eq!(
            [("20.11.4", "22.05.8"), ("24.11.5", "26.05.5"), ("22.05.2", "22.05.8")].map(is_tried),
            [true; 3]
        );
        assert_eq!(
            [("20.02.1", "22.05.8"), ("22.05.8", "24.11.5"), ("22.05.8", "20.11.4")].map(is_tried),
            [false; 3]
        );
    }

    #[test]
    fn a_refusal_names_the_shortest_way() {
        assert!(check_upgrade("22.05.8", "26.05.5").unwrap_err().ends_with("by way of 23.11 and then 25.05"));
        assert!(check_upgrade("22.05.8", "24.11.5").unwrap_err().ends_with("by way of 23.11"));
    }
}
