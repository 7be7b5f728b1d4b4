//! Where in a list each name's record is.

use super::Name;

const PAGE: usize = 128;
const NOWHERE: u32 = u32::MAX;

/// A map from names to places that hashes nothing. A walk along a hostlist reads it in order, where a hash map
/// of a large cluster would miss the cache for each node.
#[derive(Debug, Default)]
pub struct Places {
    /// By the names' numbers. Only pages with some name are made.
    pages: Vec<Option<Box<[u32; PAGE]>>>,
}

impl Places {
    #[inline]
    pub fn get(&self, name: Name) -> Option<usize> {
        let place = self.pages.get(name.number() / PAGE)?.as_ref()?[name.number() % PAGE];
        (place != NOWHERE).then_some(place as usize)
    }

    pub fn set(&mut self, name: Name, place: Option<usize>) {
        let page = name.number() / PAGE;
        self.pages.resize(self.pages.len().max(page + 1), None);
        let page = self.pages[page].get_or_insert_with(|| Box::new([NOWHERE; PAGE]));
        page[name.number() % PAGE] = place.map_or(NOWHERE, |place| place as u32);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_has_the_place_that_was_last_set() {
        let names: Vec<Name> = (0..3 * PAGE).map(|number| Name::new(&format!("placed{number}"))).collect();
        let mut places = Places::default();
        (0..PAGE + 1).for_each(|place| places.set(names[PAGE + place], Some(place)));
        places.set(names[PAGE + 1], None);
        for (number, name) in names.iter().enumerate() {
            let right = number.checked_sub(PAGE).filter(|place| *place <= PAGE && *place != 1);
            assert_eq!(places.get(Name::new(name.as_str())), right, "{name}");
        }
    }
}
