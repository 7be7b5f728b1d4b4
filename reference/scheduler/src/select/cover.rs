//! Chooses offers of nodes that together meet a goal, whenever there are such.
//!
//! A bound refutes most goals and a greedy choice meets most of the rest. Only the others need a table.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use smallvec::SmallVec;

use super::{NodeId, Parts};

/// Nodes, tasks, GPUs, and then the nodes with each counted feature.
pub type Tally = SmallVec<[u64; 4]>;
/// Nodes, tasks and GPUs.
type Cost = [u64; 3];

/// One way to use a node. Those of one node are neighbours, and at most one of them is chosen.
#[derive(Debug, Clone)]
pub struct Offer {
    pub node: NodeId,
    pub leaf: usize,
    pub is_required: bool,
    pub parts: Parts,
    pub gives: Tally,
}

pub struct Goal {
    pub wants: Tally,
    /// Each node takes at least its least part, and there is only so much to divide.
    pub budget: Cost,
    pub most_leaves: Option<usize>,
}

#[derive(Clone)]
struct Sum {
    /// No more than is wanted.
    gives: Tally,
    cost: Cost,
}

impl Sum {
    fn beats(&self, other: &Sum) -> bool {
        self.gives.iter().zip(&other.gives).all(|(own, its)| own >= its)
            && self.cost.iter().zip(&other.cost).all(|(own, its)| own <= its)
    }
}

/// The most that so many of the items add up to, with all that are required.
fn best_sum(mut items: Vec<(bool, u64)>, most: usize) -> Option<u64> {
    items.sort_unstable_by_key(|item| Reverse(*item));
    let sum = items.iter().take(most).fold(0u64, |sum, item| sum.saturating_add(item.1));
    items.get(most).is_none_or(|(is_required, _)| !is_required).then_some(sum)
}

fn by_node<'a, 'b>(offers: &'a [&'b Offer]) -> impl Iterator<Item = &'a [&'b Offer]> {
    offers.chunk_by(|one, next| one.node == next.node)
}

/// Each node with the most that it gives of one thing.
fn peaks<'a>(offers: &[&'a Offer], what: usize) -> impl Iterator<Item = (&'a Offer, u64)> {
    by_node(offers).map(move |own| (own[0], own.iter().map(|offer| offer.gives[what]).fold(0, u64::max)))
}

/// For each leaf, whether it has a required node, and the most that it gives of one thing.
fn leaf_sums(offers: &[&Offer], what: usize) -> BTreeMap<usize, (bool, u64)> {
    let mut sums = BTreeMap::<usize, (bool, u64)>::new();
    for (offer, most) in peaks(offers, what) {
        let sum = sums.entry(offer.leaf).or_default();
        *sum = (sum.0 || offer.is_required, sum.1.saturating_add(most));
    }
    sums
}

impl Goal {
    /// Among equal offers it prefers the earlier.
    pub fn cover<'a>(&self, offers: &[&'a Offer]) -> Option<Vec<&'a Offer>> {
        if (0..self.wants.len()).any(|what| self.is_out_of_reach(offers, what)) {
            return None;
        }
        self.greedy(&self.on_best_leaves(offers)).or_else(|| self.tabulate(offers))
    }

    fn nothing(&self) -> Sum {
        Sum { gives: Tally::from_elem(0, self.wants.len()), cost: [0; 3] }
    }

    /// Absent if it is over the budget.
    fn plus(&self, sum: &Sum, offer: &Offer) -> Option<Sum> {
        let more = [1, offer.parts.least.tasks, offer.parts.least.gpus];
        let cost: Cost = std::array::from_fn(|what| sum.cost[what].saturating_add(more[what]));
        let add = |what: usize| sum.gives[what].saturating_add(offer.gives[what]).min(self.wants[what]);
        let is_affordable = cost.iter().zip(&self.budget).all(|(cost, most)| cost <= most);
        is_affordable.then(|| Sum { gives: (0..self.wants.len()).map(add).collect(), cost })
    }

    fn is_out_of_reach(&self, offers: &[&Offer], what: usize) -> bool {
        let falls_short = |items, most| best_sum(items, most).is_none_or(|sum| sum < self.wants[what]);
        let nodes = || peaks(offers, what).map(|(offer, most)| (offer.is_required, most)).collect();
        self.wants[what] > 0
            && (falls_short(nodes(), self.budget[0] as usize)
                || self
                    .most_leaves
                    .is_some_and(|most| falls_short(leaf_sums(offers, what).into_values().collect(), most)))
    }

    fn on_best_leaves<'a>(&self, offers: &[&'a Offer]) -> Vec<&'a Offer> {
        let Some(most) = self.most_leaves else { return offers.to_vec() };
        let what = self.wants.iter().rposition(|wanted| *wanted > 0).unwrap_or(0);
        let mut leaves = Vec::from_iter(leaf_sums(offers, what));
        leaves.sort_by_key(|(_, (is_required, sum))| Reverse((*is_required, self.wants[what].min(*sum))));
        let best: BTreeSet<usize> = leaves.into_iter().take(most).map(|(leaf, _)| leaf).collect();
        offers.iter().copied().filter(|offer| best.contains(&offer.leaf)).collect()
    }

    /// Takes the required nodes, and then for each thing that is wanted those that give the most of it.
    fn greedy<'a>(&self, offers: &[&'a Offer]) -> Option<Vec<&'a Offer>> {
        let mut chosen: Vec<&Offer> =
            by_node(offers).map(|own| own[0]).filter(|offer| offer.is_required).collect();
        let mut sum = chosen.iter().try_fold(self.nothing(), |sum, offer| self.plus(&sum, offer))?;
        let mut used: BTreeSet<NodeId> = chosen.iter().map(|offer| offer.node).collect();
        for what in (0..self.wants.len()).rev() {
            let missing = self.wants[what] - sum.gives[what];
            if missing == 0 {
                continue;
            }
            let mut order = offers.to_vec();
            order.sort_by_key(|offer| Reverse(offer.gives[what].min(missing)));
            let mut order = order.into_iter().take_while(|offer| offer.gives[what] > 0);
            while sum.gives[what] < self.wants[what] {
                let offer = order.next()?;
                if let Some(more) = self.plus(&sum, offer).filter(|_| used.insert(offer.node)) {
                    sum = more;
                    chosen.push(offer);
                }
            }
        }
        Some(chosen)
    }

    /// Goes through the nodes leaf by leaf, and keeps every choice so far that no other beats.
    fn tabulate<'a>(&self, offers: &[&'a Offer]) -> Option<Vec<&'a Offer>> {
        let leaf = |own: &[&Offer]| self.most_leaves.map(|_| own[0].leaf);
        let mut nodes: Vec<&[&Offer]> = by_node(offers).collect();
        nodes.sort_by_key(|own| (leaf(own), !own[0].is_required, own[0].parts));
        let mut leaves: Vec<_> = nodes.chunk_by(|one, next| leaf(one) == leaf(next)).collect();
        leaves.sort_by_key(|nodes| !nodes[0][0].is_required);
        let mut required = nodes.iter().filter(|own| own[0].is_required).count();
        let (mut trail, mut table) = (Vec::new(), Table::default());
        table.insert(Choice { leaves: 0, sum: self.nothing(), last: None });
        for nodes in leaves {
            let mut here = Table::default();
            for choice in
                table.choices().filter(|choice| self.most_leaves.is_none_or(|most| choice.leaves < most))
            {
                here.insert(Choice { leaves: choice.leaves + 1, ..choice.clone() });
            }
            // If a node has improved nothing, no more of its like will.
            let mut useless: &[&Offer] = &[];
            for &own in nodes {
                if own
                    .iter()
                    .map(|it| (it.parts, &it.gives))
                    .eq(useless.iter().map(|it| (it.parts, &it.gives)))
                {
                    continue;
                }
                let before: Vec<Choice> = here.choices().cloned().collect();
                if own[0].is_required {
                    (here, table, required) = (Table::default(), Table::default(), required - 1);
                }
                let known = trail.len();
                for (choice, &offer) in
                    before.iter().flat_map(|choice| own.iter().map(move |it| (choice, it)))
                {
                    let Some(sum) = self.plus(&choice.sum, offer) else { continue };
                    if required == 0 && sum.gives == self.wants {
                        let steps =
                            std::iter::successors(Some((offer, choice.last)), |step| Some(trail[step.1?]));
                        return Some(steps.map(|(offer, _)| offer).collect());
                    }
                    if here.insert(Choice { leaves: choice.leaves, sum, last: Some(trail.len()) }) {
                        trail.push((offer, choice.last));
                    }
                }
                if trail.len() == known && !own[0].is_required {
                    useless = own;
                }
            }
            here.0.into_values().flatten().for_each(|choice| _ = table.insert(choice));
        }
        None
    }
}

#[derive(Clone)]
struct Choice {
    leaves: usize,
    sum: Sum,
    /// The place in the trail of the last offer that it took.
    last: Option<usize>,
}

/// By their numbers of leaves and nodes.
#[derive(Default)]
struct Table(BTreeMap<(usize, u64), Vec<Choice>>);

impl Table {
    fn choices(&self) -> impl Iterator<Item = &Choice> {
        self.0.values().flatten()
    }

    /// False if another is as good.
    fn insert(&mut self, choice: Choice) -> bool {
        let like = self.0.entry((choice.leaves, choice.sum.cost[0])).or_default();
        if like.iter().any(|other| other.sum.beats(&choice.sum)) {
            return false;
        }
        like.retain(|other| !choice.sum.beats(&other.sum));
        like.push(choice);
        true
    }
}
