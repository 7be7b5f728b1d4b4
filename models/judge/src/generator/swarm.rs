//! Which features one case uses. Few features at a time meet each other far more often than all at once.

use super::{Choices, resources};
use schedcheck_models::{
    Association, BlueGeneLimits, BufferTool, Capabilities, Feature, Features, Focus, Name,
};

pub(super) struct Swarm {
    features: Features,
    has_resources: bool,
    /// Numbers lean toward 2^16, 2^31 and 2^32.
    pub wide: bool,
    /// Actions name things that are not there, or ask for more than there is.
    pub invalid: bool,
    /// Now and then a value is at an edge, such as an empty list or a time far off.
    pub edges: bool,
    /// There are more nodes than a machine word has bits, long arrays, a deep queue, and pauses of days.
    pub vast: bool,
    /// Most jobs take one CPU, so that several share a node and a preemptor has a choice of victims.
    pub slight: bool,
    /// Several actions come before one pass.
    pub together: bool,
    /// The accounting database stops and starts.
    pub outages: bool,
    /// On a site, the partitions that get jobs.
    pub busy: Vec<Name>,
    /// On a site with accounts of its own, those that the case has.
    pub associations: Vec<Association>,
    pub bluegene: BlueGeneLimits,
    pub buffer_tool: Option<BufferTool>,
}

fn is_of_an_area(feature: Feature) -> bool {
    matches!(feature, Feature::Accounting | Feature::BurstBuffer | Feature::HealthCheck)
}

impl Swarm {
    pub fn choose(choices: &mut Choices, capabilities: &Capabilities, focus: Option<Focus>) -> Swarm {
        Swarm::with_share(choices, capabilities, focus, resources::share(focus))
    }

    /// So many cases in a hundred are about resources too.
    pub fn with_share(
        choices: &mut Choices,
        capabilities: &Capabilities,
        focus: Option<Focus>,
        share: u64,
    ) -> Swarm {
        if focus == Some(Focus::Upgrade) {
            let area = choices.one_of([Focus::Scheduling, Focus::Scheduling, Focus::Accounting, Focus::Cray]);
            return Swarm::with_share(choices, capabilities, Some(area), share);
        }
        // One byte decides both, so the share changes no case but those that it takes.
        let byte = choices.between(0, 255);
        let (density, is_in_share) = ([15, 30, 50, 75][byte as usize % 4], byte / 4 * 100 < share * 64);
        let is_bluegene = capabilities.features.contains(&Feature::BlueGene)
            && (capabilities.bluegene.only
                || focus.map_or_else(|| choices.percent(6), |focus| focus == Focus::Bluegene));
        // Some states need many features at once, such as a new QOS for a job that is staging out.
        let is_full = choices.percent(6);
        let chance = |feature: Feature| match feature {
            Feature::Backfill => 85,
            Feature::Consumable => 80,
            Feature::Cancel | Feature::Epilog => 30 + density * 2 / 3,
            Feature::Failover => density / 4,
            Feature::Crash | Feature::NodeChanges | Feature::SpecializedCores => density / 2,
            Feature::Accounts | Feature::Multifactor => density / 2,
            Feature::Preemption => density * 2 / 3,
            Feature::Accounting if focus.is_some() => 0,
            Feature::Accounting => 12,
            Feature::BurstBuffer | Feature::HealthCheck if focus.is_some() => 0,
            Feature::BurstBuffer | Feature::HealthCheck => 6,
            _ => density,
        };
        // Jobs seldom contend for buffer space unless the other features are thinned out.
        let is_cray = focus.map_or_else(
            || capabilities.features.contains(&Feature::BurstBuffer) && choices.percent(10),
            |focus| focus == Focus::Cray,
        );
        let cray = (is_cray && !is_bluegene).then(|| super::cray::Mix::choose(choices, capabilities));
        let chance =
            |feature| cray.as_ref().map_or(chance(feature), |mix| mix.chance(feature, chance(feature)));
        let chance = |feature| match focus {
            _ if feature == Feature::AnyValue => 100,
            _ if is_bluegene => super::bluegene::chance(feature, chance(feature)),
            _ if feature == Feature::BlueGene => 0,
            Some(Focus::Accounting) => super::accounting::chance(feature, chance(feature)),
            _ if is_full && !is_of_an_area(feature) => 90,
            _ => chance(feature),
        };
        // An upgrade comes once in a case, so the generator places it by itself.
        let features = capabilities.features.iter().copied().filter(|&feature| feature != Feature::Upgrade);
        let features = features.filter(|&feature| !resources::is_own(feature));
        // A cluster with a backup has another daemon, and only twins race.
        let is_plain = !is_bluegene && !is_cray && focus != Some(Focus::Accounting);
        let features = features
            .filter(|&feature| feature != Feature::Race && (is_plain || feature != Feature::Failover));
        let features = features.filter(|&feature| choices.percent(chance(feature)));
        let mut features: Features = features.collect();
        if is_in_share && !is_bluegene && !is_cray {
            let is_for_books = features.contains(&Feature::Accounting);
            features.extend(resources::choose(choices, &capabilities.features, is_for_books));
        }
        // These mean nothing alone.
        let ground = choices.one_of([Feature::Partitions, Feature::Accounts]);
        for (feature, needed) in [(Feature::Preemption, ground), (Feature::Multifactor, Feature::Accounts)] {
            if features.contains(&feature) && capabilities.features.contains(&needed) {
                features.insert(needed);
            }
        }
        let shares = [Feature::Consumable, Feature::Preemption].iter().all(|own| features.contains(own));
        Swarm {
            has_resources: features.iter().copied().any(resources::is_own),
            features,
            slight: shares && choices.percent(40),
            wide: choices.percent(if focus == Some(Focus::Accounting) { 10 } else { 20 }),
            invalid: choices.percent(40),
            edges: choices.percent(if is_full { 70 } else { 30 }),
            together: choices.percent(25),
            outages: choices.percent(35),
            vast: is_plain && choices.percent(3),
            busy: Vec::new(),
            associations: Vec::new(),
            bluegene: capabilities.bluegene,
            buffer_tool: capabilities.buffer_tool.clone(),
        }
    }

    /// An option waives the checks that would name a large value which was rounded.
    pub fn for_twin(self) -> Swarm {
        Swarm { wide: false, vast: false, ..self }
    }

    pub fn add(&mut self, features: impl Iterator<Item = Feature>) {
        self.features.extend(features);
    }

    pub fn is_about_resources(&self) -> bool {
        self.has_resources
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }
}
