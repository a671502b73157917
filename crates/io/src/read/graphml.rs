//! GraphML.

use std::collections::BTreeMap;

use eigencut_runtime::Context;

use super::declared::{EdgeBuffer, Entry, MAX_NESTING};
use super::error::Fault;
use super::input::Input;
use super::roster::Roster;
use super::xml::{Handler, Tag};
use super::{Loaded, ReadOptions, xml};
use crate::attributes::Type;
use crate::text::printable;

/// An open element, with what has been learnt of it.
enum Element {
    Root,
    /// The declaration of an attribute.
    Key(Key),
    /// Its default, or a value of it, with the text so far. That may be a name or a weight, and may be kept under a key.
    Text {
        text: String,
        has_meaning: bool,
        key: Option<String>,
    },
    Node {
        id: String,
        name: Option<String>,
        data: Data,
    },
    Edge {
        ends: [u32; 2],
        kind: Entry,
        weight: Option<String>,
        data: Data,
    },
    /// A place for nodes and edges, and what its edges are by default.
    Graph(Entry),
    Other,
}

/// The values that are kept, by key.
type Data = Vec<(String, String)>;

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Weight,
    /// `Weight`, say, which counts only if there is no `weight`.
    WeightInAnotherCase,
    /// igraph's name of a node.
    Name,
    Other,
}

#[derive(Clone)]
struct Key {
    id: String,
    name: String,
    value_type: Type,
    /// Whether it is kept for nodes, and for edges.
    is_kept: [bool; 2],
    meaning: Meaning,
    default: Option<String>,
}

struct Parser<'a> {
    graphs: usize,
    /// A file can declare an attribute once for each type of value.
    keys: Vec<Key>,
    /// The keys of the attributes that are kept for nodes and for edges, by id. Cytoscape uses one id for both.
    kept: [BTreeMap<String, Key>; 2],
    roster: Roster,
    edges: EdgeBuffer<'a>,
}

pub fn read(input: Input, options: &ReadOptions, context: &Context) -> Result<Loaded, Fault> {
    let mut parser = Parser {
        graphs: 0,
        keys: Vec::new(),
        kept: Default::default(),
        roster: Roster::default(),
        edges: EdgeBuffer::new(options),
    };
    xml::parse(input, &mut parser, context)?;
    if parser.graphs == 0 {
        return Err(Fault::new("the file has no <graph>, so it may be cut off"));
    }
    parser.roster.finish(parser.edges, "GraphML", context)
}

impl Parser<'_> {
    fn weight_keys(&self) -> impl Iterator<Item = &Key> {
        let is_exact = self.keys.iter().any(|key| key.meaning == Meaning::Weight);
        let wanted = if is_exact { Meaning::Weight } else { Meaning::WeightInAnotherCase };
        self.keys.iter().filter(move |key| key.meaning == wanted)
    }

    fn key(&self, tag: &Tag) -> Result<Element, String> {
        let (name, domain, options) =
            (tag.get("attr.name")?.unwrap_or_default(), tag.get("for")?, self.edges.options);
        let is_for = |own: &str| {
            !name.is_empty() && domain.as_ref().is_none_or(|domain| domain == own || domain == "all")
        };
        let is_kept = [options.node_attributes && is_for("node"), options.edge_attributes && is_for("edge")];
        let meaning = match (name.as_str(), domain.as_deref()) {
            _ if self.keys.len() > MAX_NESTING => return Err("too many keys have one name".into()),
            ("weight", None | Some("edge" | "all")) => Meaning::Weight,
            (name, None | Some("edge" | "all")) if name.eq_ignore_ascii_case("weight") => {
                Meaning::WeightInAnotherCase
            }
            (name, Some("node")) if name.eq_ignore_ascii_case("name") => Meaning::Name,
            _ if is_kept.contains(&true) => Meaning::Other,
            _ => return Ok(Element::Other),
        };
        let value_type = Type::named(&tag.get("attr.type")?.unwrap_or_default());
        Ok(Element::Key(Key { id: tag.required("id")?, name, value_type, is_kept, meaning, default: None }))
    }
}

impl Handler for Parser<'_> {
    type Element = Element;

    fn start(&mut self, tag: &Tag, parent: Option<&mut Element>) -> Result<Element, String> {
        let text_if = |has_meaning: bool, id: String, domain: usize| match self.kept[domain]
            .contains_key(&id)
            .then_some(id)
        {
            None if !has_meaning => Element::Other,
            key => Element::Text { text: String::new(), has_meaning, key },
        };
        let graph = || {
            tag.get("edgedefault").map(|kind| {
                Element::Graph(if kind.as_deref() == Some("undirected") { Entry::Edge } else { Entry::Arc })
            })
        };
        Ok(match (parent.as_deref(), tag.name()) {
            (None, "graphml") => Element::Root,
            (None, other) => {
                return Err(format!("this is XML, but <{}> is not GraphML", printable(other.as_bytes())));
            }
            (_, "key") => self.key(tag)?,
            (Some(Element::Key(_)), "default") => {
                Element::Text { text: String::new(), has_meaning: true, key: None }
            }
            (Some(Element::Edge { .. }), "data") => {
                let id = tag.required("key")?;
                text_if(
                    self.weight_keys().any(|key| key.id == id)
                        || id == "weight" && self.weight_keys().next().is_none(),
                    id,
                    1,
                )
            }
            (Some(Element::Node { .. }), "data") => {
                let id = tag.required("key")?;
                text_if(self.keys.iter().any(|key| key.meaning == Meaning::Name && key.id == id), id, 0)
            }
            (Some(Element::Node { .. } | Element::Edge { .. }), "graph") => graph()?,
            (Some(Element::Root), "graph") if self.graphs > 0 => {
                return Err("the file holds more than one graph".into());
            }
            (Some(Element::Root), "graph") => {
                self.graphs += 1;
                graph()?
            }
            (Some(Element::Graph(_)), "node") => {
                Element::Node { id: tag.required("id")?, name: None, data: Vec::new() }
            }
            (Some(&Element::Graph(usual)), "edge") => {
                let kind = match tag.get("directed")?.as_deref() {
                    Some("true" | "1") => Entry::Arc,
                    Some(_) => Entry::Edge,
                    None => usual,
                };
                let mut end = |name: &str| self.roster.mention(tag.required(name)?.as_bytes(), tag.line);
                Element::Edge { ends: [end("source")?, end("target")?], kind, weight: None, data: Vec::new() }
            }
            (_, "node" | "edge") => return Err("a node or an edge stands outside a <graph>".into()),
            (_, "hyperedge") => {
                return Err("hyperedges cannot be clustered; turn them into edges first".into());
            }
            _ => Element::Other,
        })
    }

    fn end(&mut self, element: Element, parent: Option<&mut Element>) -> Result<(), String> {
        match (element, parent) {
            (Element::Text { text, .. }, Some(Element::Key(key))) => key.default = Some(text.trim().into()),
            (
                Element::Text { text, has_meaning, key },
                Some(Element::Node { name: value, data, .. } | Element::Edge { weight: value, data, .. }),
            ) => {
                *value = has_meaning.then(|| text.trim().into()).or(value.take());
                data.extend(key.map(|key| (key, text)));
            }
            (Element::Key(key), _) => {
                self.keys.extend((key.meaning != Meaning::Other).then(|| key.clone()));
                for (kept, is_kept) in self.kept.iter_mut().zip(key.is_kept) {
                    kept.extend(is_kept.then(|| (key.id.clone(), key.clone())));
                }
            }
            (Element::Node { id, name, data }, _) => {
                self.roster.declare(id.as_bytes(), name.as_deref().map(str::as_bytes))?;
                values(&self.kept[0], &data)
                    .for_each(|(key, value)| self.roster.note(&key.name, Some(key.value_type), value));
            }
            (Element::Edge { ends, kind, weight, data }, _) => {
                let weight = weight.or_else(|| self.weight_keys().find_map(|key| key.default.clone()));
                self.edges.expect(kind);
                self.edges.push(ends, weight.as_deref().map(str::as_bytes))?;
                values(&self.kept[1], &data)
                    .for_each(|(key, value)| self.edges.note(&key.name, Some(key.value_type), value));
            }
            _ => {}
        }
        Ok(())
    }

    fn text(element: &mut Element) -> Option<&mut String> {
        if let Element::Text { text, .. } = element { Some(text) } else { None }
    }
}

/// The attributes of a node or of an edge. The defaults fill in for those that it lacks.
fn values<'a>(keys: &'a BTreeMap<String, Key>, data: &'a Data) -> impl Iterator<Item = (&'a Key, &'a [u8])> {
    keys.values().filter_map(|key| {
        let value = data.iter().find(|own| own.0 == key.id).map(|own| &own.1).or(key.default.as_ref())?;
        Some((key, if key.value_type == Type::Text { value } else { value.trim() }.as_bytes()))
    })
}
