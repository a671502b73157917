//! GEXF, the format of Gephi. A dynamic graph is read as all that ever was.

use std::collections::BTreeMap;

use eigencut_runtime::Context;

use super::declared::{EdgeBuffer, Entry};
use super::error::Fault;
use super::input::Input;
use super::roster::Roster;
use super::xml::{Handler, Tag};
use super::{Loaded, ReadOptions, xml};
use crate::attributes::{LOOKS, Type};
use crate::text::printable;

enum Element {
    /// The declarations of the attributes of nodes or of edges, and one of those.
    Attributes {
        of_edges: bool,
    },
    Attribute(Key),
    Default(String),
    Node,
    Edge,
    Other,
}

/// Whether an attribute is of edges, and its id.
type Key = (bool, String);

struct Declared {
    title: String,
    value_type: Type,
    default: Option<String>,
}

/// The edge that is open. Its weights over time add up.
struct Edge {
    ends: [u32; 2],
    weight: Option<String>,
    over_time: Vec<String>,
    /// The other values, by name.
    values: Vec<(String, Type, String)>,
}

struct Parser<'a> {
    /// What the edges are by default, once the graph has begun.
    usual: Option<Entry>,
    weight_id: Option<String>,
    declared: BTreeMap<Key, Declared>,
    edge: Option<Edge>,
    roster: Roster,
    edges: EdgeBuffer<'a>,
}

pub fn read(input: Input, options: &ReadOptions, context: &Context) -> Result<Loaded, Fault> {
    let mut parser = Parser {
        usual: None,
        weight_id: None,
        declared: BTreeMap::new(),
        edge: None,
        roster: Roster::default(),
        edges: EdgeBuffer::new(options),
    };
    xml::parse(input, &mut parser, context)?;
    parser.roster.finish(parser.edges, "GEXF", context)
}

fn kind(name: String) -> Entry {
    if name == "directed" { Entry::Arc } else { Entry::Edge }
}

impl Handler for Parser<'_> {
    type Element = Element;

    fn start(&mut self, tag: &Tag, parent: Option<&mut Element>) -> Result<Element, String> {
        match (parent.as_deref(), tag.name()) {
            (None, "gexf") => {}
            (None, other) => {
                return Err(format!("this is XML, but <{}> is not GEXF", printable(other.as_bytes())));
            }
            (_, "graph") if self.usual.is_some() => return Err("the file holds more than one graph".into()),
            (_, "graph") => self.usual = Some(tag.get("defaultedgetype")?.map_or(Entry::Edge, kind)),
            (_, "attributes") => {
                return Ok(Element::Attributes { of_edges: tag.get("class")?.as_deref() == Some("edge") });
            }
            (Some(&Element::Attributes { of_edges }), "attribute") => {
                let (id, title) = (tag.get("id")?.unwrap_or_default(), tag.get("title")?);
                if of_edges && title.as_ref().is_some_and(|title| title.eq_ignore_ascii_case("weight")) {
                    self.weight_id = Some(id.clone());
                }
                let (title, value_type) =
                    (title.unwrap_or(id.clone()), Type::named(&tag.get("type")?.unwrap_or_default()));
                self.declared.insert((of_edges, id.clone()), Declared { title, value_type, default: None });
                return Ok(Element::Attribute((of_edges, id)));
            }
            (Some(Element::Attribute(_)), "default") => return Ok(Element::Default(String::new())),
            (_, "node") => {
                let label = tag.get("label")?;
                self.roster.declare(tag.required("id")?.as_bytes(), label.as_deref().map(str::as_bytes))?;
                label.into_iter().for_each(|label| self.note("label".into(), Type::Text, label));
                return Ok(Element::Node);
            }
            (Some(Element::Node | Element::Edge), element)
                if LOOKS.iter().any(|look| look.element == element) =>
            {
                for look in LOOKS.iter().filter(|look| look.element == element) {
                    tag.get(look.field)?
                        .into_iter()
                        .for_each(|value| self.note(look.name(), look.value_type, value));
                }
            }
            (_, "edge") if self.edge.is_some() => return Err("an edge stands within another".into()),
            (_, "edge") => {
                let usual = self.usual.ok_or("an edge stands outside the <graph>")?;
                self.edges.expect(tag.get("type")?.map_or(usual, kind));
                let mut end = |name: &str| self.roster.mention(tag.required(name)?.as_bytes(), tag.line);
                self.edge = Some(Edge {
                    ends: [end("source")?, end("target")?],
                    weight: tag.get("weight")?,
                    over_time: Vec::new(),
                    values: Vec::new(),
                });
                tag.get("label")?.into_iter().for_each(|label| self.note("label".into(), Type::Text, label));
                return Ok(Element::Edge);
            }
            (_, "attvalue") => {
                let key = (self.edge.is_some(), tag.get("for")?.unwrap_or_default());
                let is_weight = key.1 == "weight" || self.weight_id.as_ref() == Some(&key.1);
                if let Some(edge) = self.edge.as_mut().filter(|_| is_weight) {
                    edge.over_time.push(tag.required("value")?);
                } else if let Some((known, value)) = self.declared.get(&key).zip(tag.get("value")?) {
                    self.note(known.title.clone(), known.value_type, value);
                }
            }
            _ => {}
        }
        Ok(Element::Other)
    }

    fn end(&mut self, element: Element, parent: Option<&mut Element>) -> Result<(), String> {
        match (element, parent) {
            (Element::Default(text), Some(Element::Attribute(key))) => {
                self.declared.entry(key.clone()).and_modify(|known| known.default = Some(text.trim().into()));
            }
            (Element::Node, _) => self.note_defaults(),
            (Element::Edge, _) => {
                self.note_defaults();
                let Edge { ends, weight, over_time, values } = self.edge.take().expect("an edge is open");
                if over_time.is_empty() {
                    let usual = || self.declared.get(&(true, self.weight_id.clone()?))?.default.clone();
                    let weight = weight.or_else(usual);
                    self.edges.push(ends, weight.as_deref().map(str::as_bytes))?;
                }
                over_time.iter().try_for_each(|weight| self.edges.push(ends, Some(weight.as_bytes())))?;
                values.iter().for_each(|(name, value_type, value)| {
                    self.edges.note(name, Some(*value_type), value.as_bytes())
                });
            }
            _ => {}
        }
        Ok(())
    }

    fn text(element: &mut Element) -> Option<&mut String> {
        if let Element::Default(text) = element { Some(text) } else { None }
    }
}

impl Parser<'_> {
    /// Gives the open edge an attribute, or else the last node. Of several values, the first counts.
    fn note(&mut self, name: String, value_type: Type, value: String) {
        match &mut self.edge {
            Some(edge) => edge.values.push((name, value_type, value)),
            None if self.edges.options.node_attributes => {
                self.roster.note(&name, Some(value_type), value.as_bytes())
            }
            None => {}
        }
    }

    fn note_defaults(&mut self) {
        let own =
            self.declared.iter().filter(|(key, _)| key.0 == self.edge.is_some()).map(|(_, known)| known);
        let defaults =
            own.filter_map(|known| Some((known.title.clone(), known.value_type, known.default.clone()?)));
        for (name, value_type, value) in Vec::from_iter(defaults) {
            self.note(name, value_type, value);
        }
    }
}
