//! `show block`, and what the other records say on a Blue Gene. An error is output that cannot be read.

use std::collections::HashMap;
use std::sync::Arc;

use schedcheck_models::{
    BlockState, BlockTerms, BlockView, BlueGene, Connection, Hostlist, JobBlock, JobView, Model, Name,
    NameSet, Part, Resources, Share, Site,
};

use super::is_ambiguous;
use crate::read::{Read, Reader, Record, Snapshot};

/// Keys that have another name elsewhere.
const RENAMES: [(&str, &str); 5] = [
    ("MidplaneList", "NodeList"),
    ("ReqMidplaneList", "ReqNodeList"),
    ("ExcMidplaneList", "ExcNodeList"),
    ("SchedMidplaneList", "SchedNodeList"),
    ("Midplanes", "Nodes"),
];

pub struct Blocks<'a> {
    pub machine: &'a BlueGene,
    pub views: Vec<BlockView>,
    /// Those on which Slurm shows a job.
    pub busy: NameSet,
    /// Each job's line, by its number.
    jobs: HashMap<u32, &'a str>,
    /// What Slurm does not show, and the judge needs.
    hidden: Option<String>,
}

impl<'a> Blocks<'a> {
    pub fn snapshot(machine: &BlueGene, reader: &Reader, output: &str) -> Read<Snapshot> {
        let (blocks, rest) = Blocks::read(machine, output)?;
        let mut snapshot = reader.snapshot(&rest)?;
        blocks.complete(&mut snapshot).map(|()| snapshot)
    }

    /// Also returns the other records as any Slurm spells them, where a node is a midplane.
    pub fn read(machine: &'a BlueGene, output: &'a str) -> Read<(Blocks<'a>, String)> {
        let mut blocks = Blocks {
            machine,
            views: Vec::new(),
            busy: NameSet::default(),
            jobs: HashMap::new(),
            hidden: None,
        };
        let mut rest = String::new();
        for line in crate::read::records(output) {
            blocks.add(line, &mut rest).map_err(|cause| format!("{cause} in `{line}`"))?;
        }
        Ok((blocks, rest))
    }

    fn add(&mut self, line: &'a str, rest: &mut String) -> Read<()> {
        let record = Record::new(line);
        if record.kind() == "BlockName" {
            let view = block(self.machine.model, &record)?;
            self.busy.extend((record.text("JobRunning")? != "NONE").then_some(view.block));
            if is_ambiguous(self.machine.model, &view.site) {
                self.hidden = Some(format!("Slurm does not show from which corner {} runs", view.site));
            }
            self.views.push(view);
            return Ok(());
        } else if record.kind() == "JobId" {
            self.jobs.insert(record.parse("JobId")?, line);
        } else if record.kind() == "NodeName" && hides_state(&record)? {
            self.hidden =
                Some("Slurm does not show whether a midplane that is partly in error is down".into());
        }
        *rest += &line.split(' ').map(usual_word).collect::<Read<Vec<_>>>()?.join(" ");
        rest.push('\n');
        Ok(())
    }

    /// Adds the blocks to what was read from the other records.
    fn complete(self, snapshot: &mut Snapshot) -> Read<()> {
        for view in &mut snapshot.observation.jobs {
            let line = snapshot.handles.get(&view.job).and_then(|handle| self.jobs.get(&handle.id.number));
            let line = line.ok_or_else(|| format!("no record of `{}`", view.job))?;
            self.complete_job(&Record::new(line), view).map_err(|cause| format!("{cause} in `{line}`"))?;
        }
        snapshot.hidden = snapshot.hidden.take().or(self.hidden);
        snapshot.observation.blocks = self.views;
        Ok(())
    }

    fn complete_job(&self, record: &Record, view: &mut JobView) -> Read<()> {
        let geometry = record.text("Geometry")?;
        // Zeros stand for none, and five lengths for the box of a sub-block job.
        let is_of_midplanes =
            geometry.split('x').count() == self.machine.model.axes().len() && !geometry.starts_with('0');
        Arc::make_mut(&mut view.terms).block = Some(Arc::new(BlockTerms {
            cnodes: count(record.text("NumNodes")?)?,
            geometry: is_of_midplanes.then(|| record.parse("Geometry")).transpose()?,
            connection: connection(record.optional("Connection"))?,
            no_rotate: record.text("Rotate")? == "no",
        }));
        let Some(list) = record.optional("MidplaneList").filter(|_| view.state.is_on_nodes()) else {
            return Ok(());
        };
        let (midplanes, part) = place(self.machine.model, list)?;
        let cpus = u64::from(count(record.text("NumCPUs")?)?) / midplanes.len().max(1) as u64;
        view.shares = vec![Share {
            nodes: midplanes.clone(),
            each: Resources { cpus, ..Resources::default() },
            ..Share::default()
        }];

        // A job's line has no wiring of its own, and a sub-block job's does not say where its block lies.
        let name = record.optional("Block_ID").filter(|&name| name != "unassigned").map(Name::new);
        let named = self.views.iter().find(|block| Some(block.block) == name);
        let mut site = Site { midplanes, ..named.map(|block| Site::clone(&block.site)).unwrap_or_default() };
        let sub_block = if self.machine.sub_blocks {
            part.and_then(|part| if let Part::Cnodes(own_box) = part { Some(own_box) } else { None })
        } else {
            site.part = part;
            None
        };
        let configuring = record.text("JobState")? == "CONFIGURING";
        view.block = Some(Arc::new(JobBlock { name, site: Arc::new(site), sub_block, configuring }));
        Ok(())
    }
}

fn block(model: Model, record: &Record) -> Read<BlockView> {
    let shown = record.text("State")?;
    let in_error = shown.strip_prefix("Error(").and_then(|state| state.strip_suffix(')'));
    let state = match in_error.unwrap_or(shown) {
        "Free" => BlockState::Free,
        "Boot" | "Reboot" => BlockState::Boot,
        "Ready" | "Alloc" | "Busy" => BlockState::Ready,
        "Term" => BlockState::Term,
        _ => return Err(format!("an unknown block state `{shown}`")),
    };
    let (midplanes, part) = place(model, record.text("MidPlanes")?)?;
    let connection = connection(record.optional("ConnType"))?;
    Ok(BlockView {
        block: record.parse("BlockName")?,
        site: Arc::new(Site { midplanes, part, connection, corner: None }),
        state,
        error: in_error.is_some(),
    })
}

/// Such a midplane reads `MIXED` although it has no job.
fn hides_state(node: &Record) -> Read<bool> {
    Ok(node.text("State")?.starts_with("MIXED")
        && node.text("CPUErr")? != "0"
        && node.text("CPUAlloc")? == "0")
}

fn usual_word(word: &str) -> Read<String> {
    let Some((key, value)) = word.split_once('=') else { return Ok(word.into()) };
    Ok(match RENAMES.iter().find(|(own, _)| *own == key) {
        Some((_, usual)) => format!("{usual}={}", split_box(value).0),
        None if matches!(key, "NumNodes" | "TotalNodes") => {
            format!("{key}={}", count(value)?.div_ceil(BlueGene::MIDPLANE_CNODES))
        }
        // Its nodes are compute nodes at some times and midplanes at others.
        None if key == "TRES" => String::new(),
        None => word.into(),
    })
}

/// `bgq0000[00200x11311]` and `bgp000[2-3]` are parts of a midplane, and `bgq[0000x0001]` is a box of midplanes.
fn split_box(text: &str) -> (&str, Option<&str>) {
    let parts = text.strip_suffix(']').and_then(|text| text.rsplit_once('['));
    match parts.filter(|(midplane, _)| midplane.ends_with(|c: char| c.is_ascii_digit())) {
        Some((midplane, cnodes)) => (midplane, Some(cnodes)),
        None => (text, None),
    }
}

fn place(model: Model, text: &str) -> Read<(Hostlist, Option<Part>)> {
    let (midplanes, cnodes) = split_box(text);
    let unreadable = |_| format!("an unreadable `{text}`");
    let part = cnodes.map(|own| if model == Model::Q { own.parse().map(Part::Cnodes) } else { own.parse() });
    Ok((midplanes.parse().map_err(unreadable)?, part.transpose().map_err(unreadable)?))
}

/// `N` is any wiring, of which Slurm makes a torus.
fn connection(text: Option<&str>) -> Read<Vec<Connection>> {
    let letters = text.into_iter().filter(|&text| text != "Small").flat_map(|text| text.split(','));
    letters
        .map(|letter| match letter {
            "T" | "N" | "Torus" | "NAV" => Ok(Connection::Torus),
            "M" | "Mesh" => Ok(Connection::Mesh),
            _ => Err(format!("an unknown connection `{letter}`")),
        })
        .collect()
}

/// `513`, `1.50K`, or the first of `4K-4K`. Only a multiple of 512 gets a suffix, so a K is exact.
fn count(text: &str) -> Read<u32> {
    let first = text.split('-').next().unwrap_or_default();
    let (digits, unit) = [('K', 1 << 10), ('M', 1 << 20)]
        .into_iter()
        .find_map(|(suffix, unit)| Some((first.strip_suffix(suffix)?, unit)))
        .unwrap_or((first, 1));
    let number = digits.parse::<f64>().map_err(|_| format!("an unreadable `{text}`"))? * f64::from(unit);
    Ok(number as u32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_taken_out_and_the_rest_counts_midplanes() {
        let output = "scontrol: BlockName=A TotalNodes=64/0 State=Error(Ready) JobRunning=NONE ConnType=Small \
                      MidPlanes=bgq0001[00020x11331]\n\
                      BlockName=B State=Free JobRunning=7 ConnType=T,T,T,M MidPlanes=bgq[0002x0003]\n\
                      JobId=7 MidplaneList=bgq0001[00000x00300] NumNodes=1.50K-1.50K\n\
                      scontrol: update NodeName=bgq0000 Weight=1\n";
        let machine = BlueGene::new(Model::Q);
        let (blocks, rest) = Blocks::read(&machine, output).unwrap();
        assert_eq!(rest, "JobId=7 NodeList=bgq0001 NumNodes=3\n");
        let show = |view: &BlockView| format!("{} {} {}", view.site, view.state, view.error);
        assert_eq!(
            blocks.views.iter().map(show).collect::<Vec<_>>(),
            ["bgq0001[00020x11331] ready true", "bgq[0002-0003] as torus,torus,torus,mesh free false"]
        );
        assert_eq!(Vec::from_iter(blocks.busy), [Name::new("B")]);
    }

    #[test]
    fn a_part_is_of_io_nodes_on_a_p_and_of_compute_nodes_on_a_q() {
        for (model, connection, place, site) in [
            (Model::P, "Small", "bgp000[2-3]", "bgp000[2-3]"),
            (Model::P, "Small", "bgp000[1]", "bgp000[1]"),
            (Model::P, "Mesh", "bgp[010x011]", "bgp[010-011] as mesh"),
            (Model::Q, "Small", "bgq0010[10000]", "bgq0010[10000x10000]"),
        ] {
            let line =
                format!("BlockName=A State=Free JobRunning=NONE ConnType={connection} MidPlanes={place}");
            assert_eq!(block(model, &Record::new(&line)).unwrap().site.to_string(), site);
        }
    }

    #[test]
    fn what_is_not_understood_is_an_error() {
        let machine = BlueGene::new(Model::Q);
        for line in [
            "BlockName=A State=NAV JobRunning=NONE MidPlanes=bgq0000",
            "BlockName=A State=Free JobRunning=NONE MidPlanes=bgq0000[0-3]",
            "BlockName=A State=Free JobRunning=NONE MidPlanes=bgq0000 ConnType=HTC_S",
            "JobId=2 NumNodes=many",
        ] {
            assert!(Blocks::read(&machine, line).is_err_and(|cause| cause.contains(line)), "{line}");
        }
    }
}
