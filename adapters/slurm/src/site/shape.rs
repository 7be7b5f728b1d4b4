//! The CPUs and memory of a node, with what Slurm infers and corrects.

use schedcheck_models::Bytes;

use super::gres::Gres;
use super::notes::Notes;
use super::place::Result;
use super::setting::{Setting, Settings};

const MOST_CPUS: u64 = 65_533;
pub const MOST_MEBIBYTES: u64 = 1 << 40;
const ASSUMED_MEBIBYTES_OF_CPU: u64 = 1024;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shape {
    pub cpus: u64,
    pub specialized: u64,
    pub sockets: u32,
    pub threads: u32,
    pub memory: Bytes,
    pub gres: Gres,
    pub gpu_sockets: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
pub struct Processors {
    pub cpus: u64,
    pub specialized: u64,
    pub sockets: u32,
    pub cores_of_socket: u64,
    /// The CPUs of a core: one, unless `CPUs` counts threads.
    pub threads: u32,
    /// Some socket has no specialized core.
    pub has_whole_socket: bool,
    /// A CPU is a socket of several cores.
    pub are_sockets: bool,
}

pub fn processors(head: &Setting, settings: &mut Settings, notes: &mut Notes) -> Result<Processors> {
    let given = settings.take_either("CPUs", "Procs").map(|cpus| cpus.number(MOST_CPUS)).transpose()?;
    // Slurm reads a zero here as one.
    let given = given.map(|cpus| cpus.max(1));
    let mut count = |key| settings.take_number(key, MOST_CPUS).map(|count| count.map(|count| count.max(1)));
    let (boards, per_board) = (count("Boards")?, count("SocketsPerBoard")?);
    let sockets = per_board.map(|sockets| sockets * boards.unwrap_or(1)).or(count("Sockets")?);
    let (cores, threads) = (count("CoresPerSocket")?.unwrap_or(1), count("ThreadsPerCore")?.unwrap_or(1));
    let filled = given.filter(|cpus| cpus % (cores * threads) == 0).map(|cpus| cpus / (cores * threads));
    let sockets = sockets.or(filled).or(boards).unwrap_or(1);
    let sound = [sockets * cores * threads, sockets * cores, sockets];
    let cpus = given.filter(|cpus| sound.contains(cpus)).unwrap_or(sound[0]);
    if cpus > MOST_CPUS {
        return Err(head.place.error(format_args!("a node has at most {MOST_CPUS} CPUs")));
    } else if given.is_some_and(|given| given != cpus) {
        notes.overridden(
            "node CPUs",
            "does not fit the sockets, cores and threads; as in Slurm, their product counts",
        );
    }

    let per_core = if cpus > sockets * cores { threads } else { 1 };
    let mut kept_cores = settings.take_number("CoreSpecCount", u64::MAX)?.unwrap_or(0);
    if kept_cores >= sockets * cores {
        notes.overridden("node CoreSpecCount", "leaves no core; as in Slurm, it is 1");
        kept_cores = 1;
    }
    let mut has_whole_socket = kept_cores <= (sockets - 1) * cores;
    match settings.take("CPUSpecList").map(|list| list.ranges()).transpose()? {
        Some(ranges) if ranges.iter().any(|&(_, last)| last >= cpus) => {
            notes.left_out("node CPUSpecList", "names a CPU that the node lacks, so Slurm ignores it too");
        }
        Some(ranges) => {
            kept_cores = groups_touched(&ranges, per_core);
            has_whole_socket = groups_touched(&ranges, cpus / sockets) < sockets;
        }
        None => {}
    }
    if kept_cores * per_core >= cpus {
        notes.overridden("nodes whose CPUs are all specialized", "have one core for jobs");
    } else if kept_cores > 0 && sockets > 1 {
        notes.overridden("specialized cores", "keep their number, but not their places in the sockets");
    }
    Ok(Processors {
        cpus,
        specialized: (kept_cores * per_core).min(cpus - per_core),
        sockets: sockets as u32,
        cores_of_socket: cores,
        threads: per_core as u32,
        has_whole_socket,
        are_sockets: cpus < sockets * cores,
    })
}

/// How many cores or sockets, each of `size` numbers, hold a number of the ranges.
pub fn groups_touched(ranges: &[(u64, u64)], size: u64) -> u64 {
    let (mut touched, mut next) = (0, 0);
    for &(first, last) in ranges {
        let end = next.max(last / size + 1);
        touched += end - next.max(first / size);
        next = end;
    }
    touched
}

/// What jobs can use. With `FastSchedule=0`, Slurm schedules by what each node reports.
pub fn memory(settings: &mut Settings, cpus: u64, is_reported: bool, notes: &mut Notes) -> Result<Bytes> {
    let real = match settings.take_number("RealMemory", MOST_MEBIBYTES)? {
        Some(real @ 1..) => real,
        _ if is_reported => {
            let why = "the file states none, and with FastSchedule=0 nodes report their own; they get 1G for each CPU";
            notes.overridden("node RealMemory", why);
            cpus * ASSUMED_MEBIBYTES_OF_CPU
        }
        _ => {
            let why =
                "the file states none, so a node has 1M; where memory is counted, it runs one job at a time";
            notes.narrowed("node RealMemory", why);
            1
        }
    };
    let kept = settings.take_number("MemSpecLimit", u64::MAX)?.unwrap_or(0);
    if kept >= real {
        notes.left_out("node MemSpecLimit", "leaves no memory, so Slurm ignores it too");
        return Ok(Bytes::mebibytes(real));
    }
    Ok(Bytes::mebibytes(real - kept))
}
