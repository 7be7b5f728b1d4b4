//! Lines a row up with its header, where delimiters in its values have given it too many fields.

use std::borrow::Cow;

pub(crate) type Fields<'a> = Vec<Cow<'a, str>>;

pub(super) struct Shape {
    /// Whether a value of the column can begin with this field.
    pub accepts: fn(&str) -> bool,
    /// Its value may hold the delimiter.
    pub may_split: bool,
}

/// For each column, how far to the right it can have moved, in any way of reading that fits every column.
/// Absent if there is none. With `may_end_empty`, empty fields at the end belong to no column.
pub(super) fn offsets(shapes: &[Shape], fields: &Fields, may_end_empty: bool) -> Option<Vec<Vec<usize>>> {
    let extra = fields.len().checked_sub(shapes.len())?;
    let mut reached = vec![0];
    let mut offsets = Vec::new();
    for (place, shape) in shapes.iter().enumerate() {
        reached.retain(|offset| (shape.accepts)(&fields[place + offset]));
        let next = if shape.may_split { (*reached.first()?..=extra).collect() } else { reached.clone() };
        offsets.push(std::mem::replace(&mut reached, next));
    }
    let empty = fields.iter().rev().take_while(|field| may_end_empty && field.is_empty()).count();
    reached.retain(|offset| offset + empty >= extra);
    let mut later = &reached;
    for (own, shape) in offsets.iter_mut().zip(shapes).rev() {
        let most = *later.last()?;
        own.retain(
            |offset| if shape.may_split { *offset <= most } else { later.binary_search(offset).is_ok() },
        );
        later = own;
    }
    Some(offsets)
}
