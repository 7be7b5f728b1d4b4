//! Keeps all that the reference has shown, and retouches it for the judge.

use std::collections::{BTreeMap, BTreeSet};

use schedcheck_models::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::case::{Lie, merge, patched};

/// The last view of each thing of one kind. A lie can bring back one that is gone.
struct Shelf<T> {
    views: BTreeMap<String, T>,
    gone: BTreeSet<String>,
}

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Shelf { views: BTreeMap::new(), gone: BTreeSet::new() }
    }
}

impl<T: Clone + Serialize + DeserializeOwned> Shelf<T> {
    fn follow<N: ToString>(&mut self, views: Vec<T>, gone: &[Name], name: fn(&T) -> N) {
        self.gone.extend(gone.iter().map(Name::to_string));
        for view in views {
            self.gone.remove(&name(&view).to_string());
            self.views.insert(name(&view).to_string(), view);
        }
    }

    fn show(&self, own_kind: &str, lies: &[&Lie]) -> Vec<T> {
        let mut shown = self.views.clone();
        shown.retain(|name, _| !self.gone.contains(name));
        for lie in lies {
            match lie {
                Lie::View { kind, name, patch } if kind == own_kind => match shown
                    .get(name)
                    .or(self.views.get(name))
                {
                    _ if patch.is_null() => drop(shown.remove(name)),
                    Some(view) => drop(shown.insert(name.clone(), patched(view, patch))),
                    None => drop(shown.insert(name.clone(), serde_json::from_value(patch.clone()).unwrap())),
                },
                _ => {}
            }
        }
        shown.into_values().collect()
    }
}

#[derive(Default)]
pub struct Stage<'a> {
    pub now: Seconds,
    pub lies: Vec<&'a Lie>,
    pub events: Vec<BackEndEvent>,
    pub complaints: Vec<Complaint>,
    jobs: Shelf<JobView>,
    nodes: Shelf<NodeView>,
    partitions: Shelf<PartitionView>,
    reservations: Shelf<ReservationView>,
    licenses: Shelf<LicenseView>,
    blocks: Shelf<BlockView>,
    usage: Shelf<UsageView>,
    pools: Shelf<PoolView>,
    buffers: Shelf<BufferView>,
    users: Shelf<UserSpace>,
}

impl Stage<'_> {
    pub fn follow(&mut self, seen: Observation) {
        let (gone, storage) = (seen.gone.unwrap_or_default(), seen.burst_buffer);
        let gone_buffers: Vec<Name> = storage.gone.iter().map(|buffer| buffer.name()).collect();
        self.now = seen.now;
        self.events.extend(storage.back_end);
        self.complaints.extend(seen.complaints);
        self.jobs.follow(seen.jobs, &gone.jobs, |view| view.job);
        self.nodes.follow(seen.nodes, &gone.nodes, |view| view.node);
        self.partitions.follow(seen.partitions, &gone.partitions, |view| view.partition);
        self.reservations.follow(seen.reservations, &gone.reservations, |view| view.reservation);
        self.licenses.follow(seen.licenses, &[], |view| view.license);
        self.blocks.follow(seen.blocks, &gone.blocks, |view| view.block);
        self.usage.follow(seen.usage, &[], |view| view.scope);
        self.pools.follow(storage.pools, &[], |view| view.pool);
        self.buffers.follow(storage.buffers, &gone_buffers, |view| view.buffer.name());
        self.users.follow(storage.users, &[], |view| view.user);
    }

    pub fn snapshot(&mut self) -> Observation {
        let lies = &self.lies;
        let is_muted = |event: &BackEndEvent| {
            let has = |word: &String| json!(event).to_string().contains(&format!("\"{word}\""));
            lies.iter().any(|lie| matches!(lie, Lie::Mute(words) if words.iter().all(has)))
        };
        Observation {
            now: self.now,
            gone: None,
            sheets: Vec::new(),
            filtered: Vec::new(),
            jobs: self.jobs.show("job", lies),
            nodes: self.nodes.show("node", lies),
            partitions: self.partitions.show("partition", lies),
            reservations: self.reservations.show("reservation", lies),
            licenses: self.licenses.show("license", lies),
            blocks: self.blocks.show("block", lies),
            usage: self.usage.show("usage", lies),
            complaints: std::mem::take(&mut self.complaints),
            burst_buffer: BurstBufferView {
                pools: self.pools.show("pool", lies),
                buffers: self.buffers.show("buffer", lies),
                users: self.users.show("user", lies),
                gone: Vec::new(),
                tool: Vec::new(),
                back_end: self.events.drain(..).filter(|event| !is_muted(event)).collect(),
            },
        }
    }

    /// In a list, `+` adds an item and a null patch removes one. A lie about a missing item is not told.
    pub fn cook(&self, mut books: Books) -> Books {
        for lie in &self.lies {
            let Lie::Books { pointer, patch } = lie else { continue };
            let (mut value, (list, place)) = (json!(books), pointer.rsplit_once('/').unwrap());
            let Some(items) = value.pointer_mut(list).and_then(Value::as_array_mut) else { continue };
            match place.parse::<usize>() {
                Err(_) => items.push(patch.clone()),
                Ok(place) if place >= items.len() => {}
                Ok(place) if patch.is_null() => drop(items.remove(place)),
                Ok(place) => merge(&mut items[place], patch),
            }
            books = serde_json::from_value(value).unwrap();
        }
        books
    }
}
