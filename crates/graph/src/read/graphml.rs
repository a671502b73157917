//! GraphML, through quick-xml. It expands no entities of the document's own and fetches nothing.

use std::io::{self, BufRead, Read};

use eigencut_runtime::Context;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::declared::{EdgeBuffer, MAX_NESTING};
use super::error::{Fault, printable};
use super::input::Input;
use super::roster::Roster;
use super::{Loaded, ReadOptions};

/// An open element, with what has been learnt of it.
enum Element {
    /// The declaration of the weight attribute.
    WeightKey,
    /// Its default, or a value of it or of igraph's `name`, with the text so far.
    Text(String),
    Node {
        id: String,
        name: Option<String>,
    },
    Edge {
        ends: [u32; 2],
        weight: Option<String>,
    },
    /// A place for nodes and edges.
    Graph,
    Other,
}

struct Parser<'a> {
    open: Vec<Element>,
    graphs: usize,
    /// A file can declare an attribute once for each type of value.
    weight_keys: Vec<String>,
    name_keys: Vec<String>,
    default_weight: Option<String>,
    roster: Roster,
    edges: EdgeBuffer<'a>,
}

pub fn read(input: Input, options: &ReadOptions, context: &Context) -> Result<Loaded, Fault> {
    let mut reader = Reader::from_reader(LineCounter { inner: input.into_reader(), line: 1 });
    reader.config_mut().expand_empty_elements = true;
    let (roster, edges) = (Roster::default(), EdgeBuffer::new(options));
    let mut parser = Parser {
        open: Vec::new(),
        graphs: 0,
        weight_keys: Vec::new(),
        name_keys: Vec::new(),
        default_weight: None,
        roster,
        edges,
    };
    let mut buffer = Vec::new();
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer);
        let line = reader.get_ref().line;
        let handled = match event {
            Err(error) => Err(printable(error.to_string().as_bytes())),
            Ok(Event::Eof) => break,
            Ok(Event::Start(tag)) => parser.start(&tag, line),
            Ok(Event::End(_)) => parser.end(),
            Ok(Event::Text(text)) => parser.text(|| Ok(text.xml10_content().into())),
            Ok(Event::CData(text)) => parser.text(|| Ok(text.xml10_content().into())),
            Ok(Event::GeneralRef(name)) => parser
                .text(|| Ok(quick_xml::escape::unescape(&format!("&{};", name.xml10_content()))?.into())),
            Ok(_) => Ok(()),
        };
        handled.map_err(|message| Fault::on(line, message))?;
        context.alone().proceed()?;
    }
    if !parser.open.is_empty() || parser.graphs == 0 {
        return Err(Fault::new("the file ends without a complete <graph>, so it may be cut off"));
    }
    parser.roster.finish(parser.edges, "GraphML", context)
}

fn attribute(tag: &BytesStart, name: &str) -> Result<Option<String>, String> {
    let read = || {
        tag.try_get_attribute(name)?
            .map(|found| Ok(found.normalized_value(XmlVersion::Implicit1_0)?.trim().to_owned()))
            .transpose()
    };
    read().map_err(|error: quick_xml::Error| printable(error.to_string().as_bytes()))
}

impl Parser<'_> {
    fn start(&mut self, tag: &BytesStart, line: u64) -> Result<(), String> {
        let required =
            |name: &str| attribute(tag, name)?.ok_or_else(|| format!("the attribute `{name}` is missing"));
        let element = match (self.open.last(), tag.local_name().as_ref()) {
            _ if self.open.len() == MAX_NESTING => {
                return Err(format!("elements are nested deeper than the limit of {MAX_NESTING}"));
            }
            (None, "graphml") => Element::Other,
            (None, other) => {
                return Err(format!("this is XML, but <{}> is not GraphML", printable(other.as_bytes())));
            }
            (_, "key") => {
                let (name, domain) =
                    (attribute(tag, "attr.name")?.unwrap_or_default().to_lowercase(), attribute(tag, "for")?);
                match (&*name, domain.as_deref()) {
                    _ if self.weight_keys.len() + self.name_keys.len() > MAX_NESTING => {
                        return Err("too many keys have one name".into());
                    }
                    ("weight", None | Some("edge" | "all")) => {
                        self.weight_keys.push(required("id")?);
                        Element::WeightKey
                    }
                    ("name", Some("node")) => {
                        self.name_keys.push(required("id")?);
                        Element::Other
                    }
                    _ => Element::Other,
                }
            }
            (Some(Element::WeightKey), "default") => Element::Text(String::new()),
            (Some(Element::Edge { .. }), "data")
                if self.weight_keys.contains(&required("key")?) || required("key")? == "weight" =>
            {
                Element::Text(String::new())
            }
            (Some(Element::Node { .. }), "data") if self.name_keys.contains(&required("key")?) => {
                Element::Text(String::new())
            }
            (Some(Element::Node { .. } | Element::Edge { .. }), "graph") => Element::Graph,
            (_, "graph") if self.open.len() == 1 => {
                self.graphs += 1;
                (self.graphs == 1).then_some(Element::Graph).ok_or("the file holds more than one graph")?
            }
            (Some(Element::Graph), "node") => Element::Node { id: required("id")?, name: None },
            (Some(Element::Graph), "edge") => {
                let mut end = |name: &str| self.roster.mention(required(name)?.as_bytes(), line);
                Element::Edge { ends: [end("source")?, end("target")?], weight: None }
            }
            (_, "node" | "edge") => return Err("a node or an edge stands outside a <graph>".into()),
            (_, "hyperedge") => {
                return Err("hyperedges cannot be clustered; turn them into edges first".into());
            }
            _ => Element::Other,
        };
        self.open.push(element);
        Ok(())
    }

    fn text(&mut self, piece: impl FnOnce() -> quick_xml::Result<String>) -> Result<(), String> {
        if let Some(Element::Text(text)) = self.open.last_mut() {
            *text += &piece().map_err(|error| printable(error.to_string().as_bytes()))?;
        }
        Ok(())
    }

    fn end(&mut self) -> Result<(), String> {
        match (self.open.pop(), self.open.last_mut()) {
            (
                Some(Element::Text(text)),
                Some(Element::Node { name: value, .. } | Element::Edge { weight: value, .. }),
            ) => *value = Some(text.trim().into()),
            (Some(Element::Text(text)), _) => self.default_weight = Some(text.trim().into()),
            (Some(Element::Node { id, name }), _) => {
                self.roster.declare(id.as_bytes(), name.as_deref().map(str::as_bytes))?
            }
            (Some(Element::Edge { ends, weight }), _) => self
                .edges
                .push(ends, weight.as_ref().or(self.default_weight.as_ref()).map(String::as_bytes))?,
            _ => {}
        }
        Ok(())
    }
}

/// Knows the line that the parser has reached.
struct LineCounter {
    inner: Box<dyn BufRead>,
    line: u64,
}

impl Read for LineCounter {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.fill_buf()?.read(buffer)?;
        self.consume(len);
        Ok(len)
    }
}

impl BufRead for LineCounter {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.inner.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        if amount > 0 {
            self.line += self
                .inner
                .fill_buf()
                .map_or(0, |text| memchr::memchr_iter(b'\n', &text[..amount]).count() as u64);
            self.inner.consume(amount);
        }
    }
}
