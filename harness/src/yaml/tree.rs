//! A document as it is written, with the line of each value, so that a mistake can be taken out and the rest read.

use std::collections::HashMap;

use schedcheck_models::write::scalar;
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle};

use super::{Key, MAX_DEPTH, MAX_FILE_BYTES, MAX_VALUES, Place};

#[derive(Clone)]
pub(super) enum Form {
    Scalar { text: String, is_plain: bool },
    List,
    Map,
}

#[derive(Clone)]
pub(super) struct Node {
    /// If it is in a map.
    pub key: Option<String>,
    pub key_line: usize,
    pub line: usize,
    pub form: Form,
    pub children: Vec<Node>,
    /// A child was taken out, so what it lacks now is no mistake of the file.
    pub is_damaged: bool,
}

/// The numbers of the children that lead from the top to a node.
pub(super) type Way = Vec<usize>;

impl Node {
    fn new(form: Form, line: usize) -> Node {
        Node { key: None, key_line: line, line, form, children: Vec::new(), is_damaged: false }
    }

    /// With aliases written out. Absent if the text is no YAML, is past a limit, or has a key that is no text.
    pub fn read(text: &str) -> Option<Node> {
        let (mut anchors, mut values, mut bytes) = (HashMap::<usize, Node>::new(), 0, 0);
        let mut open: Vec<(Node, usize, Option<Node>)> = Vec::new();
        for event in Parser::new_from_str(text) {
            let (event, span) = event.ok()?;
            let line = span.start.line();
            let (mut node, anchor) = match event {
                Event::Scalar { value, style, anchor_id, .. } => {
                    let form = Form::Scalar {
                        text: value.into(),
                        is_plain: matches!(style, ScalarStyle::Plain { .. }),
                    };
                    (Node::new(form, line), anchor_id)
                }
                Event::Alias { anchor_id, .. } => {
                    let mut copy = anchors.get(&anchor_id)?.clone();
                    copy.each(&mut |node| {
                        (node.line, node.key_line) = (line, line);
                        values += 1;
                        bytes += node.text().map_or(0, str::len) + node.key.as_ref().map_or(0, String::len);
                    });
                    (copy, 0)
                }
                Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                    let form =
                        if matches!(event, Event::MappingStart { .. }) { Form::Map } else { Form::List };
                    open.push((Node::new(form, line), anchor_id, None));
                    (open.len() <= MAX_DEPTH).then_some(())?;
                    continue;
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                    open.pop().map(|(node, anchor, _)| (node, anchor))?
                }
                _ => continue,
            };
            values += 1;
            (values <= MAX_VALUES && bytes as u64 <= MAX_FILE_BYTES).then_some(())?;
            anchors.extend((anchor != 0).then(|| (anchor, node.clone())));
            let Some((parent, _, key)) = open.last_mut() else { return Some(node) };
            match key.take() {
                None if matches!(parent.form, Form::Map) => *key = Some(node),
                None => parent.children.push(node),
                Some(key) => {
                    (node.key, node.key_line) = (Some(key.text()?.into()), key.line);
                    parent.children.push(node);
                }
            }
        }
        None
    }

    pub fn text(&self) -> Option<&str> {
        if let Form::Scalar { text, .. } = &self.form { Some(text) } else { None }
    }

    pub fn each(&mut self, visit: &mut dyn FnMut(&mut Node)) {
        visit(self);
        self.children.iter_mut().for_each(|child| child.each(visit));
    }

    pub fn at(&mut self, way: &[usize]) -> &mut Node {
        way.iter().fold(self, |node, &child| &mut node.children[child])
    }

    pub fn child_named(&self, key: &str) -> Option<usize> {
        self.children.iter().position(|child| child.key.as_deref() == Some(key))
    }

    /// The node at this place, or else the nearest above it.
    pub fn nearest(&self, place: &Place) -> &Node {
        let mut node = self;
        for key in &place.0 {
            let child = match key {
                Key::Field(name) => node.child_named(name),
                Key::Item(index) => Some(*index),
            };
            let Some(child) = child.and_then(|child| node.children.get(child)) else { break };
            node = child;
        }
        node
    }

    /// Writes each key, scalar and bracket on a line of its own, and notes the node of each line.
    pub fn write(&self, way: &mut Way, text: &mut String, ways: &mut Vec<Way>) {
        let comma = if way.is_empty() { "" } else { "," };
        let mut line = |way: &Way, words: &str| {
            text.extend([" ", words, "\n"]);
            ways.push(way.clone());
        };
        if let Some(key) = &self.key {
            line(way, &format!("{}:", if key == "<<" { key.clone() } else { scalar(key) }));
        }
        let [first, last] = match &self.form {
            Form::Scalar { text, is_plain } => return line(way, &(spelled(text, *is_plain) + comma)),
            Form::List => ["[", "]"],
            Form::Map => ["{", "}"],
        };
        line(way, first);
        for (number, child) in self.children.iter().enumerate() {
            way.push(number);
            child.write(way, text, ways);
            way.pop();
        }
        text.extend([" ", last, comma, "\n"]);
        ways.push(way.clone());
    }
}

/// What may be a number, a flag or a null stays without quotes.
fn spelled(text: &str, is_plain: bool) -> String {
    let is_simple = text.chars().all(|c| c.is_ascii_alphanumeric() || "._+-~".contains(c));
    match text {
        "" if is_plain => "~".into(),
        _ if is_plain && is_simple && text != "-" => text.into(),
        _ => scalar(text),
    }
}
