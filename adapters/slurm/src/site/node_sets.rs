//! `NodeSet` lines, and the lists of nodes that may name them.

use std::collections::{BTreeSet, HashMap};

use schedcheck_models::Name;

use super::conf::{Conf, Record};
use super::nodes::{Inventory, about_name};
use super::notes::Notes;
use super::place::Result;
use super::release;
use super::setting::Setting;

struct NodeSet {
    list: Option<Setting>,
    feature: Option<Setting>,
}

pub struct NodeSets<'a> {
    inventory: &'a Inventory,
    /// In declared order.
    sets: Vec<NodeSet>,
    numbers: HashMap<String, usize>,
    lines_with_feature: HashMap<&'a str, Vec<usize>>,
}

impl<'a> NodeSets<'a> {
    pub fn read(conf: &mut Conf, inventory: &'a Inventory, notes: &mut Notes) -> Result<Self> {
        let (sets, numbers, lines_with_feature) = Default::default();
        let mut all = NodeSets { inventory, sets, numbers, lines_with_feature };
        for (number, line) in inventory.lines.iter().enumerate() {
            for feature in line.features.iter().flat_map(Setting::items) {
                all.lines_with_feature.entry(feature).or_default().push(number);
            }
        }
        for Record { head, mut settings } in std::mem::take(&mut conf.node_sets) {
            if all.numbers.insert(head.value.to_string(), all.sets.len()).is_some() {
                return Err(head.error("repeats the name of an earlier one"));
            } else if inventory.number_of(Name::new(&head.value)).is_some() {
                return Err(head.error("has the name of a node"));
            }
            if let Some(plural) = settings.0.get("Features") {
                notes.refused("Features in place of Feature", &plural.place);
            }
            let feature = settings.take_either("Feature", "Features");
            if let Some(feature) =
                feature.as_ref().filter(|it| it.value.contains(['&', '|', '[', '(', '*', ',']))
            {
                return Err(feature.error("of a node set must be one feature; list the set's Nodes instead"));
            }
            all.sets.push(NodeSet { list: settings.take("Nodes"), feature });
            notes.leave_out(settings, "node set ");
        }
        Ok(all)
    }

    /// The numbers of a partition's nodes, in declared order. None: all.
    ///
    /// Slurm replaces each set once, in declared order, so a set may name only those that follow it.
    pub fn expand(&self, list: &Setting, conf: &mut Conf, notes: &mut Notes) -> Result<Option<Vec<usize>>> {
        let (mut nodes, mut named, mut is_all) = (Vec::new(), BTreeSet::new(), list.is("all"));
        if !is_all {
            self.add(list, 0, &mut nodes, &mut named, notes)?;
        }
        while let Some(number) = named.pop_first() {
            let NodeSet { list, feature } = &self.sets[number];
            if let Some(list) = list {
                conf.spend(list.value.len(), &list.place)?;
                if !list.is("all") {
                    self.add(list, number + 1, &mut nodes, &mut named, notes)?;
                } else if release::WITHOUT_SET_OF_ALL.contains(&notes.release) {
                    notes.refused("a node set of ALL", &list.place);
                }
                is_all |= list.is("all");
            }
            let Some(feature) = feature else { continue };
            for &line in self.lines_with_feature.get(&*feature.value).into_iter().flatten() {
                conf.spend(self.inventory.lines[line].nodes.len(), &feature.place)?;
                nodes.extend(self.inventory.lines[line].nodes.clone());
            }
        }
        nodes.sort_unstable();
        nodes.dedup();
        Ok((!is_all).then_some(nodes))
    }

    fn add(
        &self,
        list: &Setting,
        first_set: usize,
        nodes: &mut Vec<usize>,
        named: &mut BTreeSet<usize>,
        notes: &mut Notes,
    ) -> Result<()> {
        for (index, &name) in list.hostlist()?.iter().enumerate() {
            match (self.inventory.number_of(name), self.numbers.get(name.as_str())) {
                (Some(node), _) => nodes.push(node),
                (None, Some(&set)) if set < first_set => {
                    return Err(list.error("of a node set may name only the sets that are declared after it"));
                }
                (None, Some(&set)) if !named.insert(set) => {
                    notes.refused("a node set that is named twice", &list.place)
                }
                (None, Some(_)) => {}
                (None, None) => return Err(about_name(list, index, "no NodeName or NodeSet line declares")),
            }
        }
        Ok(())
    }
}
