//! GEXF, the format of Gephi. A dynamic graph is read as all that ever was.

use eigencut_runtime::Context;

use super::declared::{EdgeBuffer, Entry};
use super::error::{Fault, printable};
use super::input::Input;
use super::roster::Roster;
use super::xml::{self, Handler, Tag};
use super::{Loaded, ReadOptions};

enum Element {
    /// The declarations of the edges' attributes.
    EdgeAttributes,
    Edge,
    Other,
}

/// The edge that is open. Its weights over time add up.
struct Edge {
    ends: [u32; 2],
    weight: Option<String>,
    over_time: Vec<String>,
}

struct Parser<'a> {
    /// What the edges are by default, once the graph has begun.
    usual: Option<Entry>,
    weight_id: Option<String>,
    edge: Option<Edge>,
    roster: Roster,
    edges: EdgeBuffer<'a>,
}

pub fn read(input: Input, options: &ReadOptions, context: &Context) -> Result<Loaded, Fault> {
    let mut parser = Parser {
        usual: None,
        weight_id: None,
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
            (_, "attributes") if tag.get("class")?.as_deref() == Some("edge") => {
                return Ok(Element::EdgeAttributes);
            }
            (Some(Element::EdgeAttributes), "attribute")
                if tag.get("title")?.is_some_and(|title| title.eq_ignore_ascii_case("weight")) =>
            {
                self.weight_id = tag.get("id")?
            }
            (_, "node") => self
                .roster
                .declare(tag.required("id")?.as_bytes(), tag.get("label")?.as_deref().map(str::as_bytes))?,
            (_, "edge") if self.edge.is_some() => return Err("an edge stands within another".into()),
            (_, "edge") => {
                let usual = self.usual.ok_or("an edge stands outside the <graph>")?;
                self.edges.expect(tag.get("type")?.map_or(usual, kind));
                let mut end = |name: &str| self.roster.mention(tag.required(name)?.as_bytes(), tag.line);
                self.edge = Some(Edge {
                    ends: [end("source")?, end("target")?],
                    weight: tag.get("weight")?,
                    over_time: Vec::new(),
                });
                return Ok(Element::Edge);
            }
            (_, "attvalue") => {
                let is_weight =
                    tag.get("for")?.is_some_and(|id| id == "weight" || self.weight_id == Some(id));
                if let Some(edge) = self.edge.as_mut().filter(|_| is_weight) {
                    edge.over_time.push(tag.required("value")?);
                }
            }
            _ => {}
        }
        Ok(Element::Other)
    }

    fn end(&mut self, element: Element, _: Option<&mut Element>) -> Result<(), String> {
        match self.edge.take_if(|_| matches!(element, Element::Edge)) {
            None => Ok(()),
            Some(Edge { ends, weight, over_time }) if over_time.is_empty() => {
                self.edges.push(ends, weight.as_deref().map(str::as_bytes))
            }
            Some(Edge { ends, over_time, .. }) => {
                over_time.iter().try_for_each(|weight| self.edges.push(ends, Some(weight.as_bytes())))
            }
        }
    }
}
