//! A client's `-xml` output as a tree.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

#[derive(Debug, Default, Clone)]
pub struct Element {
    pub tag: String,
    attributes: Vec<(String, String)>,
    pub text: String,
    pub children: Vec<Element>,
}

fn begin(start: &BytesStart) -> Element {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let attributes =
        start.attributes().flatten().map(|own| (text(own.key.as_ref()), text(&own.value))).collect();
    Element { tag: text(start.name().as_ref()), attributes, ..Element::default() }
}

/// The result is above the document's root.
pub fn parse(text: &str) -> Result<Element, String> {
    let (mut reader, mut parents, mut open) = (Reader::from_str(text), Vec::new(), Element::default());
    loop {
        match reader.read_event().map_err(|error| error.to_string())? {
            Event::Start(start) => parents.push(std::mem::replace(&mut open, begin(&start))),
            Event::Empty(start) => open.children.push(begin(&start)),
            Event::End(_) => {
                let closed = std::mem::replace(&mut open, parents.pop().ok_or("an end without a start")?);
                open.children.push(closed);
            }
            Event::Text(text) => open.text += String::from_utf8_lossy(&text).trim(),
            Event::GeneralRef(entity) => {
                open.text +=
                    quick_xml::escape::resolve_xml_entity(&String::from_utf8_lossy(&entity)).unwrap_or("?")
            }
            Event::Eof if parents.is_empty() => return Ok(open),
            Event::Eof => return Err(format!("it ends inside <{}>", open.tag)),
            _ => {}
        }
    }
}

impl Element {
    /// Those with this tag at any depth, but not inside each other.
    pub fn all<'a>(&'a self, tag: &str) -> Vec<&'a Element> {
        self.children
            .iter()
            .flat_map(|child| if child.tag == tag { vec![child] } else { child.all(tag) })
            .collect()
    }

    pub fn attribute(&self, key: &str) -> &str {
        self.attributes.iter().find(|(own, _)| own == key).map_or("", |(_, value)| value)
    }

    /// The text of a child, or nothing.
    pub fn get(&self, tag: &str) -> &str {
        self.children.iter().find(|child| child.tag == tag).map_or("", |child| &child.text)
    }

    /// The items of the list in a child.
    pub fn list(&self, tag: &str) -> impl Iterator<Item = &Element> {
        self.children.iter().find(|child| child.tag == tag).into_iter().flat_map(|list| &list.children)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn entities_are_text_and_a_cut_document_is_an_error() {
        let tree =
            super::parse("<?xml version='1.0'?>\n<a>\n <b name='x'><c>!n&amp;m</c></b><b/></a>").unwrap();
        let found = tree.all("b");
        assert_eq!((found.len(), found[0].attribute("name"), found[0].get("c")), (2, "x", "!n&m"));
        assert_eq!(super::parse("<a><b>").unwrap_err(), "it ends inside <b>");
    }
}
