//! Pajek: `*Vertices n` with optional labels, and then sections of edges between nodes numbered from 1.

use bstr::ByteSlice;
use eigencut_runtime::Context;

use super::declared::{EdgeBuffer, for_each_line, node, node_count, tokens};
use super::error::{Fault, printable};
use super::input::Input;
use super::roster::Roster;
use super::table::number::is_number;
use super::{Decimal, Loaded, ReadOptions};
use crate::Names;

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Start,
    Vertices,
    Pairs,
    Lists,
    /// With the number of entries read so far.
    Matrix(u64),
}

struct Parser<'a> {
    section: Section,
    nodes: usize,
    labels: Vec<(u32, Vec<u8>)>,
    edges: EdgeBuffer<'a>,
}

pub fn read(input: Input, options: &ReadOptions, context: &Context) -> Result<Loaded, Fault> {
    let mut parser =
        Parser { section: Section::Start, nodes: 0, labels: Vec::new(), edges: EdgeBuffer::new(options) };
    for_each_line(input, context, |line, _| parser.line(line.trim_ascii()))?;
    if matches!(parser.section, Section::Start | Section::Vertices) {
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
    roster.finish(edges, "Pajek", context)
}

impl Parser<'_> {
    fn line(&mut self, line: &[u8]) -> Result<(), String> {
        let mut fields = tokens(line);
        let Some(first) = fields.next().filter(|first| !matches!(first[0], b'%' | b'#')) else {
            return Ok(());
        };
        if first[0] == b'*' {
            return self.begin_section(first, fields.next());
        }
        match &mut self.section {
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
                    let (at, n) = (std::mem::replace(read, *read + 1), self.nodes as u64);
                    if at >= n * n {
                        return Err(format!("the matrix has more than {n} by {n} entries"));
                    }
                    if Decimal::Point.parse(entry) != Some(0.0) {
                        self.edges.push([(at / n) as u32, (at % n) as u32], Some(entry))?;
                    }
                }
            }
        }
        Ok(())
    }

    fn begin_section(&mut self, title: &[u8], argument: Option<&[u8]>) -> Result<(), String> {
        self.end_section()?;
        self.section = match (&title.to_ascii_lowercase()[..], self.section == Section::Start) {
            (b"*network", true) => Section::Start,
            (b"*vertices", true) => {
                self.nodes = node_count(argument.ok_or("the number of vertices is missing")?)?;
                Section::Vertices
            }
            (b"*edges" | b"*arcs", false) => Section::Pairs,
            (b"*edgeslist" | b"*arcslist", false) => Section::Lists,
            (b"*matrix", false) => Section::Matrix(0),
            _ => return Err(format!("`{}` does not belong here in a file of one network", printable(title))),
        };
        Ok(())
    }

    fn end_section(&self) -> Result<(), String> {
        match self.section {
            Section::Matrix(read) if read < (self.nodes as u64).pow(2) => {
                Err(format!("the matrix ends after {read} of its {0} by {0} entries", self.nodes))
            }
            _ => Ok(()),
        }
    }
}
