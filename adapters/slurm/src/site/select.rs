//! `SelectType` and its parameters.

use schedcheck_models::{Feature, Select, SiteModel};

use super::nodes::Inventory;
use super::notes::{NOT_MODELLED, Notes};
use super::place::Result;
use super::release::{self, Span};
use super::setting::{Setting, Settings};

const UNITS: [&str; 7] =
    ["CR_CPU", "CR_CPU_Memory", "CR_Core", "CR_Core_Memory", "CR_Socket", "CR_Socket_Memory", "CR_Memory"];
const TAKEN: [&str; 4] = ["CR_LLN", "CR_Pack_Nodes", "CR_ONE_TASK_PER_CORE", "CR_CORE_DEFAULT_DIST_BLOCK"];
const LEFT_OUT: [(Span, &str); 3] = [
    (
        release::CRAY,
        "OTHER_CONS_RES OTHER_CONS_TRES NHC_NO NHC_NO_STEPS NHC_ABSOLUTELY_NO CR_ALLOCATE_FULL_SOCKET CR_Board CR_Board_Memory",
    ),
    (
        release::SHARED_GRES_OPTIONS,
        "LL_SHARED_GRES MULTIPLE_SHARING_GRES_PJ ENFORCE_BINDING_GRES ONE_TASK_PER_SHARING_GRES",
    ),
    (release::NO_DIST_TOPO_BLOCK, "CR_NO_DIST_TOPO_BLOCK"),
];

pub fn read(
    settings: &mut Settings,
    inventory: &Inventory,
    site: &mut SiteModel,
    notes: &mut Notes,
) -> Result<()> {
    let (plugin, options) = (settings.take("SelectType"), settings.take("SelectTypeParameters"));
    let unit = options.as_ref().map(|options| unit_of(options, notes)).transpose()?.flatten();
    let has = |word: &str| options.as_ref().is_some_and(|options| options.has(word));
    let by = |start: &str| unit.is_some_and(|unit| unit.starts_with(start));
    let has_processors = unit.is_some() && !by("CR_Memory");
    let dynamic = settings.take("MaxNodeCount");
    let (name, is_consumable) = match &plugin {
        Some(plugin) => {
            let name = notes.plugin(plugin, "select");
            let is_consumable =
                shares_nodes(plugin, &name, has("OTHER_CONS_RES") || has("OTHER_CONS_TRES"), notes)?;
            (name, is_consumable)
        }
        // No release starts with this and whole nodes, so the file is of one that shares them by default.
        None if has_processors || dynamic.is_some() => {
            let signs = options.iter().filter(|_| has_processors).chain(&dynamic);
            signs.for_each(|sign| notes.only_in(release::CONSUMABLE_BY_DEFAULT, sign));
            ("cons_tres".into(), true)
        }
        None => {
            (String::new(), notes.is_read_as_in(release::CONSUMABLE_BY_DEFAULT, "the default of SelectType"))
        }
    };
    if let Some(most) = &dynamic {
        notes.left_out("dynamic nodes", "are not in the file; only the nodes of NodeName lines are played");
        if name != "cons_tres" {
            notes.refused("MaxNodeCount without select/cons_tres", &most.place);
        }
    }
    match &options {
        Some(options) if has_processors && !is_consumable => {
            return Err(options.error("cannot count CPUs, cores or sockets with select/linear"));
        }
        Some(options) if is_consumable && !has_processors => {
            notes.only_in(release::MEMORY_AS_ONLY_UNIT, options)
        }
        Some(options) if by("CR_CPU") && has("CR_ONE_TASK_PER_CORE") => {
            notes.only_in(release::ONE_TASK_PER_CORE_BY_CPU, options);
        }
        _ => {}
    }
    if !unit.map_or(is_consumable, |unit| unit.ends_with("Memory")) {
        let why = "counts no memory; the private cluster does, and so no job asks for any";
        notes.overridden("SelectTypeParameters", why);
        site.unused.insert(Feature::Memory);
    }
    if !is_consumable {
        site.cluster.select = Select::WholeNode;
        notes.overridden("SelectType=select/linear", "is played as exclusive partitions");
        return Ok(());
    } else if by("CR_Socket") {
        notes.overridden("SelectTypeParameters=CR_Socket", "jobs get cores, not sockets");
        let lends_cores =
            settings.0.get("AllowSpecResourcesUsage").is_some_and(|it| it.yes_or_no() == Ok(true));
        for line in inventory.lines.iter().filter(|line| !line.processors.has_whole_socket && !lends_cores) {
            notes.refused("CR_Socket with specialized cores in every socket", &line.place);
        }
    }
    if !release::CPU_FOR_EACH_SOCKET.contains(&notes.release) {
        for line in inventory.lines.iter().filter(|line| line.processors.are_sockets) {
            notes.refused("fewer CPUs than cores", &line.place);
        }
    }
    let has_threads = inventory.lines.iter().any(|line| line.processors.threads > 1);
    let played = if by("CR_CPU") { "CR_CPU_Memory" } else { "CR_Core_Memory" };
    let mut taken: Vec<&str> =
        [played].into_iter().chain(TAKEN.into_iter().filter(|word| has(word))).collect();
    site.cluster.by_cpu = has_threads && by("CR_CPU");
    if has_threads && has("CR_ONE_TASK_PER_CORE") {
        notes.left_out("CR_ONE_TASK_PER_CORE on nodes with threads", NOT_MODELLED);
        taken.retain(|&word| word != "CR_ONE_TASK_PER_CORE");
    }
    if taken != ["CR_Core_Memory"] {
        site.cluster.slurm.insert("SelectTypeParameters".into(), taken.join(","));
    }
    Ok(())
}

fn shares_nodes(plugin: &Setting, name: &str, is_layered_on_cons: bool, notes: &mut Notes) -> Result<bool> {
    match name {
        "cons_tres" => Ok(true),
        "linear" => Ok(false),
        "cons_res" => {
            notes.only_in(release::CONS_RES, plugin);
            notes.overridden("SelectType=select/cons_res", "is played as its successor, select/cons_tres");
            Ok(true)
        }
        "cray" | "cray_aries" => {
            notes.only_in(release::CRAY, plugin);
            notes.overridden("SelectType=select/cray", "is played as the plugin that it is layered on");
            Ok(is_layered_on_cons)
        }
        _ => Err(plugin.error("must be select/cons_tres, cons_res, linear or cray")),
    }
}

/// What is counted, after a look at every option.
fn unit_of(options: &Setting, notes: &mut Notes) -> Result<Option<&'static str>> {
    let mut unit = None;
    for (index, option) in options.items().enumerate() {
        let is_it = |word: &str| word.eq_ignore_ascii_case(option);
        if let Some(named) = UNITS.into_iter().find(|word| is_it(word)) {
            if unit.replace(named).is_some() {
                return Err(options.error("may have only one unit, such as CR_Core_Memory"));
            }
        } else if let Some((span, _)) = LEFT_OUT.into_iter().find(|(_, words)| words.split(' ').any(is_it)) {
            notes.only_in(span, options);
            notes.left_out("some of SelectTypeParameters", NOT_MODELLED);
        } else if TAKEN.into_iter().any(is_it) {
            continue;
        } else if notes.release > release::Release::NEWEST {
            notes.unknown(&options.place);
        } else {
            return Err(options
                .error(format_args!("has an option that Slurm lacks: number {} of the list", index + 1)));
        }
    }
    Ok(unit)
}
