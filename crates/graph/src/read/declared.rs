//! What the formats that declare their nodes have in common.

use eigencut_runtime::Context;

use super::error::{Fault, printable};
use super::input::{Input, lines};
use super::table::number::{Decimal, weight};
use super::{Loaded, ReadOptions};
use crate::{BuildError, Edges, MAX_NODES, Merging, Names, Symmetrize, build};

/// The deepest nesting of lists or elements.
pub const MAX_NESTING: usize = 256;
/// A file may declare this many nodes beyond 16 for each of its edges, so that memory follows its size.
const SPARE_NODES: usize = 10_000_000;

/// Edges as a sequential parser meets them.
pub struct EdgeBuffer<'a> {
    options: &'a ReadOptions,
    pub ends: Vec<[u32; 2]>,
    /// Empty until an edge has a weight. Edges without one then count 1.
    weights: Vec<f64>,
    /// Whether each entry stands for both directions, so that there are no opposite arcs to combine.
    pub symmetric: bool,
}

impl<'a> EdgeBuffer<'a> {
    pub fn new(options: &'a ReadOptions) -> Self {
        Self { options, ends: Vec::new(), weights: Vec::new(), symmetric: false }
    }

    pub fn push(&mut self, ends: [u32; 2], written: Option<&[u8]>) -> Result<(), String> {
        if let Some(text) = written.filter(|_| !self.options.unweighted) {
            self.weights.resize(self.ends.len(), 1.0);
            self.weights.push(weight(text, self.options.decimal.unwrap_or(Decimal::Point))?);
        }
        self.ends.push(ends);
        Ok(())
    }

    pub fn finish(mut self, names: Names, format: &str, context: &Context) -> Result<Loaded, Fault> {
        context.begin("building the graph", None);
        let (nodes, listed) = (names.len(), self.ends.len());
        if nodes > SPARE_NODES + 16 * listed {
            let limit = format!("the limit is {SPARE_NODES} plus 16 for each edge");
            return Err(Fault::new(format!("{nodes} nodes are declared for only {listed} edges; {limit}")));
        }
        let symmetrize = if self.symmetric { Symmetrize::Max } else { self.options.merging.symmetrize };
        let weighted = !self.weights.is_empty();
        self.weights.resize(if weighted { self.ends.len() } else { 0 }, 1.0);
        let edges = Edges { ends: &self.ends, weights: weighted.then_some(&self.weights) };
        let (graph, merged) = build(names.len(), edges, Merging { symmetrize, ..self.options.merging })?;
        Ok(Loaded { graph, names, merged, reading: vec![format.into()] })
    }
}

/// Calls `parse` with each line and its number. Its error is reported with the line's text.
pub fn for_each_line(
    mut input: Input,
    context: &Context,
    mut parse: impl FnMut(&[u8], u64) -> Result<(), String>,
) -> Result<(), Fault> {
    let mut number = 0;
    while let Some(chunk) = input.next_chunk(1 << 20, false)? {
        context.alone().proceed()?;
        context.advance(chunk.len());
        for line in lines(&chunk) {
            number += 1;
            parse(line, number).map_err(|message| Fault::at(number, line, message))?;
        }
    }
    Ok(())
}

/// The words of a line.
pub fn tokens(line: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    line.split(u8::is_ascii_whitespace).filter(|token| !token.is_empty())
}

pub fn count(token: &[u8]) -> Result<u64, String> {
    let number = str::from_utf8(token).ok().and_then(|text| text.parse().ok());
    number.ok_or_else(|| format!("`{}` is not a whole number", printable(token)))
}

pub fn node_count(token: &[u8]) -> Result<usize, String> {
    let nodes = count(token)?;
    if nodes <= MAX_NODES as u64 { Ok(nodes as usize) } else { Err(BuildError::TooManyNodes.to_string()) }
}

/// The index of a node that the file numbers from 1.
pub fn node(token: &[u8], nodes: usize) -> Result<u32, String> {
    match count(token)? {
        number if (1..=nodes as u64).contains(&number) => Ok(number as u32 - 1),
        number => Err(format!("node {number} is outside the declared range from 1 to {nodes}")),
    }
}
