//! Pajek: `*Vertices n` with optional labels, and then sections of edges between nodes numbered from 1.
//!
//! A project file also has partitions and vectors, which are passed over.

use bstr::ByteSlice;
use eigencut_graph::Names;
use eigencut_runtime::Context;

use super::declared::{EdgeBuffer, Entry, for_each_line, node, node_count, tokens};
use super::error::Fault;
use super::input::Input;
use super::roster::Roster;
use super::table::number::is_number;
use super::{Decimal, Loaded, ReadOptions};
use crate::text::printable;

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Start,
    /// Within a partition, a vector or the like.
    Foreign,
    Vertices,
    Pairs,
    Lists,
    /// With the number of entries read so far.
    Matrix(u64),
}

struct Parser<'a> {
    section: Section,
    nodes: usize,
    /// The nodes of the first mode, in a two-mode network.
    first_mode: Option<usize>,
    has_edges: bool,
    labels: Vec<(u32, Vec<u8>)>,
    edges: EdgeBuffer<'a>,
}

pub fn read(input: Input, options: &ReadOptions, context: &Context) -> Result<Loaded, Fault> {
    let mut parser = Parser {
        section: Section::Start,
        nodes: 0,
        first_mode: None,
        has_edges: false,
        labels: Vec::new(),
        edges: EdgeBuffer::new(options),
    };
    for_each_line(input, context, |line, _| parser.line(line.trim_ascii()))?;
    if !parser.has_edges {
        return Err(Fault::new("the file has no `*Edges` or `*Arcs` section, so it may be cut off"));
    }
    parser.end_section().map_err(Fault::new)?;
    let Parser { nodes, mut labels, edges, .. } = parser;
    labels.sort();
    if labels.len() < nodes {
        return edges.finish(Names::counting(1, nodes), "Pajek", context);
    }
    let mut roster = Roster::default();
    labels
        .iter()
        .try_for_each(|(node, label)| roster.declare((node + 1).to_string().as_bytes(), Some(label)))
        .map_err(Fault::new)?;
    roster.mention_declared();
    roster.finish(edges, "Pajek", context)
}

impl Parser<'_> {
    fn line(&mut self, line: &[u8]) -> Result<(), String> {
        let mut fields = tokens(line);
        let Some(first) = fields.next().filter(|first| !matches!(first[0], b'%' | b'#')) else {
            return Ok(());
        };
        if first[0] == b'*' {
            return self.begin_section(first, fields);
        }
        let ([rows, columns], offset) = (self.shape(), self.first_mode.unwrap_or(0) as u64);
        match &mut self.section {
            Section::Foreign => {}
            Section::Start => {
                return Err(
                    "a Pajek file starts with `*Vertices`; for an edge list, use --format edges".into()
                );
            }
            Section::Vertices => {
                let label = match line[first.len()..].trim_ascii_start() {
                    [b'"', quoted @ ..] => {
                        quoted.split_once_str("\"").ok_or("a quote is opened and not closed")?.0
                    }
                    _ => fields.next().unwrap_or_default(),
                };
                self.labels.push((node(first, self.nodes)?, label.trim().to_vec()));
            }
            Section::Pairs => {
                let ends = [
                    node(first, self.nodes)?,
                    node(fields.next().ok_or("an edge needs two nodes")?, self.nodes)?,
                ];
                // Words such as `c Blue` say how to draw the edge.
                self.edges.push(
                    ends,
                    fields.next().filter(|field| is_number(field) || !field[0].is_ascii_alphabetic()),
                )?;
            }
            Section::Lists => {
                let source = node(first, self.nodes)?;
                fields.try_for_each(|target| self.edges.push([source, node(target, self.nodes)?], None))?;
            }
            Section::Matrix(read) => {
                for entry in tokens(line) {
                    let at = std::mem::replace(read, *read + 1);
                    if at >= rows * columns {
                        return Err(format!("the matrix has more than {rows} by {columns} entries"));
                    }
                    if Decimal::Point.parse(entry) != Some(0.0) {
                        self.edges
                            .push([(at / columns) as u32, (offset + at % columns) as u32], Some(entry))?;
                    }
                }
            }
        }
        Ok(())
    }

    fn begin_section<'t>(
        &mut self,
        title: &[u8],
        mut arguments: impl Iterator<Item = &'t [u8]>,
    ) -> Result<(), String> {
        self.end_section()?;
        let title = title.to_ascii_lowercase();
        self.section = match (&title[..], self.section) {
            (b"*partition" | b"*vector" | b"*permutation" | b"*cluster" | b"*hierarchy", _) => {
                Section::Foreign
            }
            (b"*network", Section::Start | Section::Foreign) if !self.has_edges => Section::Start,
            (b"*vertices", Section::Foreign) => Section::Foreign,
            (b"*vertices", Section::Start) => {
                self.nodes = node_count(arguments.next().ok_or("the number of vertices is missing")?)?;
                self.first_mode = arguments
                    .next()
                    .and_then(|count| node_count(count).ok())
                    .filter(|count| (1..self.nodes).contains(count));
                self.labels.clear();
                Section::Vertices
            }
            (b"*network" | b"*vertices", _) => return Err("the file holds more than one network".into()),
            (_, Section::Start | Section::Foreign) => return Err("`*Vertices` must come before this".into()),
            // Infomap has the last two.
            (b"*edges" | b"*arcs" | b"*links" | b"*bipartite", _) => Section::Pairs,
            (b"*edgeslist" | b"*arcslist", _) => Section::Lists,
            (b"*matrix", _) => Section::Matrix(0),
            _ => return Err(format!("`{}` does not belong here", printable(&title))),
        };
        if matches!(self.section, Section::Pairs | Section::Lists | Section::Matrix(_)) {
            self.has_edges = true;
            let is_undirected = title.starts_with(b"*edges")
                || title == b"*bipartite"
                || title == b"*matrix" && self.first_mode.is_some();
            self.edges.expect(if is_undirected { Entry::Edge } else { Entry::Arc });
        }
        Ok(())
    }

    /// The rows and the columns of a matrix.
    fn shape(&self) -> [u64; 2] {
        self.first_mode.map_or([self.nodes; 2], |first| [first, self.nodes - first]).map(|count| count as u64)
    }

    fn end_section(&self) -> Result<(), String> {
        let [rows, columns] = self.shape();
        match self.section {
            Section::Matrix(read) if read < rows * columns => {
                Err(format!("the matrix ends after {read} of its {rows} by {columns} entries"))
            }
            _ => Ok(()),
        }
    }
}
