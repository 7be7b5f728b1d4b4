//! The areas that a campaign can keep to.

use crate::Feature;
use crate::spelling::words;

words! {
    Focus, "an area" {
        Scheduling = "scheduling",
        /// Tasks, GPUs, constraints and switches, with a site's rules and limits.
        Resources = "resources",
        Accounting = "accounting",
        Cray = "cray",
        Bluegene = "bluegene",
        /// Cases of the first four areas, each with an upgrade.
        Upgrade = "upgrade",
        /// Cases with the target's own options and events, each played again as its twin.
        Twins = "twins",
    }
}

impl Focus {
    /// A target that declares none of these has nothing of the area to check.
    pub fn needs_one_of(self) -> &'static [Feature] {
        match self {
            Focus::Cray => &[Feature::BurstBuffer, Feature::HealthCheck],
            Focus::Resources => Feature::OF_RESOURCES,
            Focus::Accounting => &[Feature::Accounting],
            Focus::Bluegene => &[Feature::BlueGene],
            Focus::Upgrade => &[Feature::Upgrade],
            _ => &[],
        }
    }
}
