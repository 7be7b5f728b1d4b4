//! Whether a configuration describes a Blue Gene that could exist.

use super::grid::{Footprint, Grid};
use schedcheck_models::{BlueGene, Layout, Name, Site};

/// What is wrong with a Blue Gene's geometry, and where.
#[derive(Debug, Clone, PartialEq)]
pub enum MachineFlaw {
    Midplanes(String),
    /// With the block's place in the list.
    ListedBlock(usize, String),
}

/// Finds the first flaw of these midplanes, or of the listed blocks.
pub fn check_geometry(machine: &BlueGene, midplanes: impl Iterator<Item = Name>) -> Result<(), MachineFlaw> {
    let grid = Grid::new(machine, midplanes).map_err(MachineFlaw::Midplanes)?;
    let mut earlier: Vec<(&Site, Footprint)> = Vec::new();
    let mut by_midplane = vec![Vec::<usize>::new(); grid.names.len()];
    for (place, site) in machine.blocks.iter().enumerate() {
        let flaw = |cause: String| MachineFlaw::ListedBlock(place, cause);
        let block = grid.trace(site).map_err(|illegal| flaw(illegal.rule))?;
        if let Some((midplane, dimension)) = grid.denied_passes(&block).next() {
            let (midplane, axis) = (grid.names[midplane], grid.axis(dimension));
            return Err(flaw(format!("the block passes through {midplane} along {axis}, which is denied")));
        }
        // The whole machine is a block of every layout, listed or not.
        let is_whole = |block: &Footprint| {
            block.size() as usize == grid.names.len() * BlueGene::MIDPLANE_CNODES as usize
        };
        for (other_site, other) in
            block.touched().flat_map(|at| &by_midplane[at]).map(|&other| &earlier[other])
        {
            if other.identity() == block.identity() {
                return Err(flaw(format!("the block {site} is listed twice")));
            }
            let shared = match other.shared_midplane(&block) {
                Some(_) => Some("compute nodes"),
                None => other.shared_cables(&block).next().map(|_| "cables"),
            };
            if let Some(shared) = shared.filter(|_| machine.layout == Layout::Static)
                && !is_whole(other)
                && !is_whole(&block)
            {
                return Err(flaw(format!(
                    "the block shares {shared} with {other_site}, which only `layout: overlap` allows"
                )));
            }
        }
        block.touched().for_each(|at| by_midplane[at].push(place));
        earlier.push((site, block));
    }
    Ok(())
}
