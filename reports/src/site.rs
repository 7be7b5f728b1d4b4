//! How the cluster of a run differs from the slurm.conf that it was taken from.

use schedcheck_models::{SiteReport, Treatment};

use crate::wording::counted;

/// Its size and then each note, with a label.
pub(crate) fn remarks(site: &SiteReport) -> impl Iterator<Item = (&'static str, String)> {
    let (nodes, kinds) = (counted(site.nodes, "node"), counted(site.kinds, "kind"));
    let size =
        format!("{} of {nodes}, in {kinds} and {}", site.kept_nodes, counted(site.partitions, "partition"));
    let notes = site.notes.iter().map(|note| {
        let label = match note.treatment {
            Treatment::Overridden => "overridden",
            Treatment::Narrowed => "narrowed",
            Treatment::LeftOut => "left out",
        };
        (label, format!("{}: {}", note.settings.join(", "), note.why))
    });
    [("site", size)].into_iter().chain(notes)
}
