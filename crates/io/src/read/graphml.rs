//! GraphML.

use eigencut_runtime::Context;

use super::declared::{EdgeBuffer, Entry, MAX_NESTING};
use super::error::{Fault, printable};
use super::input::Input;
use super::roster::Roster;
use super::xml::{self, Handler, Tag};
use super::{Loaded, ReadOptions};

/// An open element, with what has been learnt of it.
enum Element {
    Root,
    /// The declaration of an attribute that matters.
    Key(Key),
    /// Its default, or a value of it, with the text so far.
    Text(String),
    Node {
        id: String,
        name: Option<String>,
    },
    Edge {
        ends: [u32; 2],
        kind: Entry,
        weight: Option<String>,
    },
    /// A place for nodes and edges, and what its edges are by default.
    Graph(Entry),
    Other,
}

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Weight,
    /// `Weight`, say, which counts only if there is no `weight`.
    WeightInAnotherCase,
    /// igraph's name of a node.
    Name,
}

struct Key {
    id: String,
    meaning: Meaning,
    default: Option<String>,
}

struct Parser<'a> {
    graphs: usize,
    /// A file can declare an attribute once for each type of value.
    keys: Vec<Key>,
    roster: Roster,
    edges: EdgeBuffer<'a>,
}

pub fn read(input: Input, options: &ReadOptions, context: &Context) -> Result<Loaded, Fault> {
    let mut parser =
        Parser { graphs: 0, keys: Vec::new(), roster: Roster::default(), edges: EdgeBuffer::new(options) };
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
        let meaning = match (tag.get("attr.name")?.unwrap_or_default().as_str(), tag.get("for")?.as_deref()) {
            _ if self.keys.len() > MAX_NESTING => return Err("too many keys have one name".into()),
            ("weight", None | Some("edge" | "all")) => Meaning::Weight,
            (name, None | Some("edge" | "all")) if name.eq_ignore_ascii_case("weight") => {
                Meaning::WeightInAnotherCase
            }
            (name, Some("node")) if name.eq_ignore_ascii_case("name") => Meaning::Name,
            _ => return Ok(Element::Other),
        };
        Ok(Element::Key(Key { id: tag.required("id")?, meaning, default: None }))
    }
}

impl Handler for Parser<'_> {
    type Element = Element;

    fn start(&mut self, tag: &Tag, parent: Option<&mut Element>) -> Result<Element, String> {
        let text_if = |matters: bool| if matters { Element::Text(String::new()) } else { Element::Other };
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
            (Some(Element::Key(_)), "default") => text_if(true),
            (Some(Element::Edge { .. }), "data") => {
                let id = tag.required("key")?;
                text_if(
                    self.weight_keys().any(|key| key.id == id)
                        || id == "weight" && self.weight_keys().next().is_none(),
                )
            }
            (Some(Element::Node { .. }), "data") => {
                let id = tag.required("key")?;
                text_if(self.keys.iter().any(|key| key.meaning == Meaning::Name && key.id == id))
            }
            (Some(Element::Node { .. } | Element::Edge { .. }), "graph") => graph()?,
            (Some(Element::Root), "graph") if self.graphs > 0 => {
                return Err("the file holds more than one graph".into());
            }
            (Some(Element::Root), "graph") => {
                self.graphs += 1;
                graph()?
            }
            (Some(Element::Graph(_)), "node") => Element::Node { id: tag.required("id")?, name: None },
            (Some(&Element::Graph(usual)), "edge") => {
                let kind = match tag.get("directed")?.as_deref() {
                    Some("true" | "1") => Entry::Arc,
                    Some(_) => Entry::Edge,
                    None => usual,
                };
                let mut end = |name: &str| self.roster.mention(tag.required(name)?.as_bytes(), tag.line);
                Element::Edge { ends: [end("source")?, end("target")?], kind, weight: None }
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
            (
                Element::Text(text),
                Some(
                    Element::Node { name: value, .. }
                    | Element::Edge { weight: value, .. }
                    | Element::Key(Key { default: value, .. }),
                ),
            ) => *value = Some(text.trim().into()),
            (Element::Key(key), _) => self.keys.push(key),
            (Element::Node { id, name }, _) => {
                self.roster.declare(id.as_bytes(), name.as_deref().map(str::as_bytes))?
            }
            (Element::Edge { ends, kind, weight }, _) => {
                let weight = weight.or_else(|| self.weight_keys().find_map(|key| key.default.clone()));
                self.edges.expect(kind);
                self.edges.push(ends, weight.as_deref().map(str::as_bytes))?;
            }
            _ => {}
        }
        Ok(())
    }

    fn text(element: &mut Element) -> Option<&mut String> {
        if let Element::Text(text) = element { Some(text) } else { None }
    }
}
