//! The nodes that a search has found for a job, and what the job gets on each.

use schedcheck_models::{Name, Resources};
use smallvec::SmallVec;

use super::bluegene::Seat;
use super::{NodeId, Part, PoolId};

pub struct Placement {
    /// In the order in which they were chosen.
    pub nodes: Vec<NodeId>,
    grants: SmallVec<[Grant; 1]>,
    /// Of a job that was divided, what each node takes.
    pub parts: Vec<(Name, Part)>,
    /// On a Blue Gene.
    pub seat: Option<Seat>,
}

/// What a job gets on each of some nodes of one pool, which were chosen one after the other.
pub struct Grant {
    /// The place of the first of them in [`Placement::nodes`].
    first: usize,
    pub pool: PoolId,
    pub each: Resources,
}

impl Placement {
    pub fn with_capacity(nodes: usize) -> Placement {
        Placement { nodes: Vec::with_capacity(nodes), grants: SmallVec::new(), parts: Vec::new(), seat: None }
    }

    pub fn push(&mut self, id: NodeId, pool: PoolId, each: Resources) {
        if self.grants.last().is_none_or(|last| last.pool != pool || last.each != each) {
            self.grants.push(Grant { first: self.nodes.len(), pool, each });
        }
        self.nodes.push(id);
    }

    /// Adds a node of the last one's pool, on which the job gets the same.
    #[inline]
    pub fn push_alike(&mut self, id: NodeId) {
        self.nodes.push(id);
    }

    pub fn groups(&self) -> impl Iterator<Item = (&[NodeId], &Grant)> {
        self.grants.iter().enumerate().map(|(place, grant)| {
            let end = self.grants.get(place + 1).map_or(self.nodes.len(), |next| next.first);
            (&self.nodes[grant.first..end], grant)
        })
    }

    pub fn cpus(&self) -> u128 {
        self.groups().map(|(nodes, grant)| nodes.len() as u128 * u128::from(grant.each.cpus)).sum()
    }
}
