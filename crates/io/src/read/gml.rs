//! GML: nested lists of keys and values, as in `graph [ node [ id 1 ] edge [ source 1 target 1 ] ]`.

use bstr::ByteSlice;
use eigencut_runtime::Context;

use super::declared::{EdgeBuffer, Entry, MAX_NESTING, for_each_line};
use super::error::Fault;
use super::input::Input;
use super::roster::Roster;
use super::{Loaded, ReadOptions};
use crate::attributes::Type;
use crate::text::printable;

#[derive(Clone, Copy, PartialEq)]
enum List {
    Graph,
    Node,
    Edge,
    Other,
}

/// The keys of a node and of an edge that matter.
const NODE_KEYS: [&str; 3] = ["id", "label", "name"];
const EDGE_KEYS: [&str; 4] = ["source", "target", "weight", "value"];

/// The values of one key. Keys are case-sensitive, so those in another case count only if it has none.
#[derive(Default)]
struct Values {
    exact: Vec<Vec<u8>>,
    in_another_case: Vec<Vec<u8>>,
}

impl Values {
    /// A key that repeats makes a list, which cannot stand for one value.
    fn single(self, key: &str) -> Result<Option<Vec<u8>>, String> {
        let mut values = if self.exact.is_empty() { self.in_another_case } else { self.exact };
        if values.len() > 1 { Err(format!("`{key}` is given twice")) } else { Ok(values.pop()) }
    }
}

struct Parser<'a> {
    open: Vec<List>,
    graphs: usize,
    /// The key whose value comes next.
    key: Option<Vec<u8>>,
    /// A string that an earlier line left open.
    string: Option<Vec<u8>>,
    values: [Values; 4],
    /// The attributes of the open node or edge, if they are kept. Those in quotes are text.
    attributes: Vec<(String, Option<Type>, Vec<u8>)>,
    is_directed: bool,
    roster: Roster,
    edges: EdgeBuffer<'a>,
}

pub fn read(input: Input, options: &ReadOptions, context: &Context) -> Result<Loaded, Fault> {
    let (roster, edges) = (Roster::default(), EdgeBuffer::new(options));
    let mut parser = Parser {
        open: Vec::new(),
        graphs: 0,
        key: None,
        string: None,
        values: Default::default(),
        attributes: Vec::new(),
        is_directed: false,
        roster,
        edges,
    };
    for_each_line(input, context, |line, number| parser.line(line, number))?;
    if !parser.open.is_empty() || parser.key.is_some() {
        return Err(Fault::new("the file ends within a list or a string, so it may be cut off"));
    }
    if parser.graphs == 0 {
        return Err(Fault::new("there is no `graph [` in the file; for an edge list, use --format edges"));
    }
    parser.edges.take_all_as(if parser.is_directed { Entry::Arc } else { Entry::Edge });
    parser.roster.finish(parser.edges, "GML", context)
}

impl Parser<'_> {
    fn line(&mut self, mut text: &[u8], number: u64) -> Result<(), String> {
        loop {
            if let Some(mut string) = self.string.take() {
                let Some((end, rest)) = text.split_once_str("\"") else {
                    string.extend(text.iter().chain(b" "));
                    self.string = Some(string);
                    return Ok(());
                };
                string.extend_from_slice(end);
                // Strings use HTML's character references.
                let decoded = string.to_str().map(html_escape::decode_html_entities);
                self.value(
                    decoded.as_ref().map_or(&string[..], |string| string.as_bytes()).trim(),
                    Some(Type::Text),
                );
                text = rest;
            }
            text = text.trim_ascii_start();
            let len = text.find_byteset(" \t[]\"").unwrap_or(text.len()).max(1);
            match text {
                [] | [b'#', ..] => return Ok(()),
                [b'"', ..] if self.key.is_some() => self.string = Some(Vec::new()),
                [b'[', ..] => self.open()?,
                [b']', ..] => self.close(number)?,
                _ if self.key.is_some() => self.value(&text[..len], None),
                [first, ..] if first.is_ascii_alphabetic() || *first == b'_' => {
                    self.key = Some(text[..len].to_vec())
                }
                _ => return Err(format!("expected a key, not `{}`", printable(&text[..len]))),
            }
            text = &text[len..];
        }
    }

    fn value(&mut self, value: &[u8], declared: Option<Type>) {
        let key = self.key.take().unwrap_or_default();
        let keys: &[&str] = match self.open[..] {
            [List::Graph] if key.eq_ignore_ascii_case(b"directed") => {
                return self.is_directed = value != b"0";
            }
            [_, List::Node] => &NODE_KEYS,
            [_, List::Edge] => &EDGE_KEYS,
            _ => return,
        };
        let (slot, options) =
            (keys.iter().position(|known| key.eq_ignore_ascii_case(known.as_bytes())), self.edges.options);
        let is_kept = if keys == NODE_KEYS {
            options.node_attributes && slot != Some(0)
        } else {
            options.edge_attributes && !matches!(slot, Some(0 | 1))
        };
        self.attributes.extend(is_kept.then(|| (key.to_str_lossy().into_owned(), declared, value.to_vec())));
        if let Some(slot) = slot {
            let Values { exact, in_another_case } = &mut self.values[slot];
            if key == keys[slot].as_bytes() { exact } else { in_another_case }.push(value.to_vec());
        }
    }

    fn open(&mut self) -> Result<(), String> {
        let list = match (
            &self.open[..],
            &self.key.take().ok_or("a list needs a key before it")?.to_ascii_lowercase()[..],
        ) {
            (open, _) if open.len() == MAX_NESTING => {
                return Err(format!("lists are nested deeper than the limit of {MAX_NESTING}"));
            }
            ([], b"graph") if self.graphs > 0 => return Err("the file holds more than one graph".into()),
            ([], b"graph") => List::Graph,
            ([List::Graph], b"node") => List::Node,
            ([List::Graph], b"edge") => List::Edge,
            ([], b"node" | b"edge") => return Err("a node or an edge stands outside the graph".into()),
            _ => List::Other,
        };
        self.graphs += usize::from(list == List::Graph);
        self.open.push(list);
        Ok(())
    }

    fn close(&mut self, line: u64) -> Result<(), String> {
        let list = self
            .open
            .pop()
            .filter(|_| self.key.is_none())
            .ok_or("`]` follows a key without a value, or closes nothing")?;
        if matches!(list, List::Graph | List::Other) {
            return Ok(());
        }
        let values = std::mem::take(&mut self.values);
        if list == List::Node {
            let [id, label, name, _] = values;
            let label = [label, name].into_iter().find_map(|values| values.single("label").ok()?);
            self.roster.declare(&id.single("id")?.ok_or("this node has no id")?, label.as_deref())?;
            self.attributes
                .drain(..)
                .for_each(|(name, declared, value)| self.roster.note(&name, declared, &value));
            return Ok(());
        }
        let [source, target, weight, value] = values;
        let mut end = |id: Values, key: &str| {
            self.roster.mention(&id.single(key)?.ok_or("this edge lacks its source or target")?, line)
        };
        let ends = [end(source, "source")?, end(target, "target")?];
        let weight = match weight.single("weight") {
            _ if self.edges.options.unweighted => None,
            Ok(None) => value.single("value")?,
            weight => weight?,
        };
        self.edges.push(ends, weight.as_deref())?;
        self.attributes
            .drain(..)
            .for_each(|(name, declared, value)| self.edges.note(&name, declared, &value));
        Ok(())
    }
}
