//! The nodes, in the order in which the target first showed them, until one is removed.

use super::Node;
use schedcheck_models::{Name, Places};

#[derive(Default)]
pub(crate) struct NodeTable {
    nodes: Vec<Node>,
    places: Places,
}

impl NodeTable {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    #[inline]
    pub fn get(&self, name: &Name) -> Option<&Node> {
        self.nodes.get(self.places.get(*name)?)
    }

    pub fn values(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter()
    }

    #[inline]
    pub(super) fn get_mut(&mut self, name: &Name) -> Option<&mut Node> {
        self.nodes.get_mut(self.places.get(*name)?)
    }

    /// Its name must be new.
    pub(super) fn push(&mut self, node: Node) {
        self.places.set(node.view.node, Some(self.nodes.len()));
        self.nodes.push(node);
    }

    pub(super) fn remove(&mut self, name: Name) -> Option<Node> {
        let place = self.places.get(name)?;
        self.places.set(self.nodes.last()?.view.node, Some(place));
        self.places.set(name, None);
        Some(self.nodes.swap_remove(place))
    }
}
