//! GML: nested lists of keys and values, as in `graph [ node [ id 1 ] edge [ source 1 target 1 ] ]`.

use bstr::ByteSlice;
use eigencut_runtime::Context;

use super::declared::{EdgeBuffer, MAX_NESTING, for_each_line};
use super::error::{Fault, printable};
use super::input::Input;
use super::roster::Roster;
use super::{Loaded, ReadOptions};

#[derive(Clone, Copy, PartialEq)]
enum List {
    Graph,
    Node,
    Edge,
    Other,
}

/// The keys of a node or an edge that matter.
const KEYS: [&str; 7] = ["id", "label", "name", "source", "target", "weight", "value"];

struct Parser<'a> {
    open: Vec<List>,
    graphs: usize,
    /// The key whose value comes next.
    key: Option<Vec<u8>>,
    /// A string that an earlier line left open.
    string: Option<Vec<u8>>,
    values: [Option<Vec<u8>>; KEYS.len()],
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
                let unescaped =
                    string.to_str().ok().and_then(|string| quick_xml::escape::unescape(string).ok());
                self.value(unescaped.as_ref().map_or(&string[..], |string| string.as_bytes()).trim())?;
                text = rest;
            }
            text = text.trim_ascii_start();
            let len = text.find_byteset(" \t[]\"").unwrap_or(text.len()).max(1);
            match text {
                [] | [b'#', ..] => return Ok(()),
                [b'"', ..] if self.key.is_some() => self.string = Some(Vec::new()),
                [b'[', ..] => self.open()?,
                [b']', ..] => self.close(number)?,
                _ if self.key.is_some() => self.value(&text[..len])?,
                [first, ..] if first.is_ascii_alphabetic() || *first == b'_' => {
                    self.key = Some(text[..len].to_ascii_lowercase())
                }
                _ => return Err(format!("expected a key, not `{}`", printable(&text[..len]))),
            }
            text = &text[len..];
        }
    }

    fn value(&mut self, value: &[u8]) -> Result<(), String> {
        let key = self.key.take().unwrap_or_default();
        let slot = KEYS
            .iter()
            .position(|known| known.as_bytes() == key)
            .filter(|_| matches!(self.open[..], [_, List::Node | List::Edge]));
        match slot.and_then(|slot| self.values[slot].replace(value.to_vec())) {
            Some(_) => Err(format!("`{}` is given twice", printable(&key))),
            None => Ok(()),
        }
    }

    fn open(&mut self) -> Result<(), String> {
        let list = match (&self.open[..], &self.key.take().ok_or("a list needs a key before it")?[..]) {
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
        let [id, label, name, source, target, weight, value] = std::mem::take(&mut self.values);
        if list == List::Node {
            return self.roster.declare(&id.ok_or("this node has no id")?, label.or(name).as_deref());
        }
        let mut end = |id: Option<Vec<u8>>| {
            self.roster.mention(&id.ok_or("this edge lacks its source or target")?, line)
        };
        self.edges.push([end(source)?, end(target)?], weight.or(value).as_deref())
    }
}
