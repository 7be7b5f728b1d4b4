//! The socket of each GPU, from the cores that gres.conf binds it to.

use schedcheck_models::{Gpus, Name};

use super::gres::Gres;
use super::limits::MAX_NUMBERED;
use super::notes::Notes;
use super::setting::Setting;
use super::shape::{Processors, groups_touched};

/// One line of gres.conf.
pub struct Devices {
    pub head: Setting,
    pub kind: (Name, Option<Name>),
    pub count: u64,
    /// Ranges, in order. Cores are numbered socket after socket.
    pub cores: Vec<(u64, u64)>,
}

/// None: the devices serve every socket alike.
fn socket(devices: &Devices, node: Processors, notes: &mut Notes) -> Result<Option<u32>, &'static str> {
    let (cores, sockets) = (&devices.cores, u64::from(node.sockets));
    if cores.iter().any(|&(_, last)| last >= sockets * node.cores_of_socket) {
        return Err(
            "names a core that the node lacks, so its GPUs are not bound; cores count from 0, without threads",
        );
    }
    let touched = groups_touched(cores, node.cores_of_socket);
    if groups_touched(cores, 1) != touched * node.cores_of_socket {
        notes.overridden("gres.conf Cores", "has a part of a socket, and is played as all of it");
    }
    match touched {
        _ if touched == 0 || touched == sockets => Ok(None),
        1 => Ok(Some((cores[0].0 / node.cores_of_socket) as u32)),
        _ => Err(
            "binds a GPU to several sockets, which schedcheck does not model, so the node's GPUs are not bound",
        ),
    }
}

fn bound(
    gres: &Gres,
    lines: &[&Devices],
    node: Processors,
    notes: &mut Notes,
) -> Result<Vec<u32>, &'static str> {
    let (mut sockets, mut gpus) = (Vec::new(), 0_u64);
    for (&(name, model), &count) in gres.iter().filter(|((name, _), _)| *name == Gpus::name()) {
        gpus = gpus.saturating_add(count);
        // As in Slurm, devices beyond the count of slurm.conf are ignored.
        let mut left = count;
        for devices in
            lines.iter().filter(|own| own.kind.0 == name && (model.is_none() || own.kind.1 == model))
        {
            let taken = devices.count.min(left);
            left -= taken;
            if let Some(socket) = socket(devices, node, notes)? {
                if gpus > MAX_NUMBERED {
                    return Err("binds too many GPUs of one node, so none is bound");
                }
                sockets.extend((0..taken).map(|_| socket));
            }
        }
    }
    if sockets.is_empty() || sockets.len() as u64 == gpus {
        Ok(sockets)
    } else {
        Err("binds only some GPUs of a node to one socket, which schedcheck does not model, so none is bound")
    }
}

/// In the order of a node group's `gpu_sockets`, which binds all of a node's GPUs or none.
pub fn of(gres: &Gres, lines: &[&Devices], node: Processors, notes: &mut Notes) -> Vec<u32> {
    bound(gres, lines, node, notes)
        .inspect_err(|why| notes.left_out("gres.conf Cores", why))
        .unwrap_or_default()
}
