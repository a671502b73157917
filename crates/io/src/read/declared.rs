//! What the formats that declare their nodes have in common.

use std::ops::Range;

use eigencut_graph::{BuildError, Edges, MAX_NODES, Names, Symmetrize};
use eigencut_runtime::Context;

use super::error::Fault;
use super::input::{Input, lines};
use super::kinds::{build_as_asked, lost_directions};
use super::sides::Sides;
use super::table::Cell;
use super::table::number::{Decimal, weight};
use super::{Loaded, ReadOptions};
use crate::attributes::{Attributes, Table, Type};
use crate::text::printable;

/// The deepest nesting of lists or elements.
pub const MAX_NESTING: usize = 256;
/// A file may declare this many nodes beyond 16 for each of its edges, so that memory follows its size.
const SPARE_NODES: usize = 10_000_000;

/// What an entry of a file stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Entry {
    /// One direction. Its opposite is combined with it by the user's rule.
    Arc,
    /// An undirected edge. Parallel ones add up, whichever end comes first.
    Edge,
    /// An entry of a symmetric matrix, whose mirror image may be listed too.
    Mirrored,
}

/// Edges as a sequential parser meets them.
pub struct EdgeBuffer<'a> {
    pub options: &'a ReadOptions,
    pub ends: Vec<[u32; 2]>,
    /// Empty until an edge has a weight. Edges without one then count 1.
    pub weights: Vec<f64>,
    attributes: Table,
    /// What the entries are from each position on.
    kinds: Vec<(usize, Entry)>,
    /// Whether the file has said so, and they are not arcs by default.
    is_declared: bool,
}

impl<'a> EdgeBuffer<'a> {
    pub fn new(options: &'a ReadOptions) -> Self {
        Self {
            options,
            ends: Vec::new(),
            weights: Vec::new(),
            attributes: Table::default(),
            kinds: vec![(0, Entry::Arc)],
            is_declared: false,
        }
    }

    /// Says what the following entries are.
    pub fn expect(&mut self, kind: Entry) {
        self.is_declared = true;
        self.kinds.pop_if(|last| last.0 == self.ends.len());
        if self.kinds.last().is_none_or(|last| last.1 != kind) {
            self.kinds.push((self.ends.len(), kind));
        }
    }

    /// Says what all the entries are.
    pub fn take_all_as(&mut self, kind: Entry) {
        (self.kinds, self.is_declared) = (vec![(0, kind)], true);
    }

    pub fn push(&mut self, ends: [u32; 2], written: Option<&[u8]>) -> Result<(), String> {
        if let Some(text) = written.filter(|_| !self.options.unweighted) {
            self.weights.resize(self.ends.len(), 1.0);
            self.weights.push(weight(
                Cell::Text(text),
                self.options.decimal.unwrap_or(Decimal::Point),
                self.options.signed,
            )?);
        }
        self.ends.push(ends);
        Ok(())
    }

    /// Gives the last edge an attribute, if those are kept.
    pub fn note(&mut self, name: &str, declared: Option<Type>, value: &[u8]) {
        if self.options.edge_attributes {
            self.attributes.set(self.ends.len() - 1, name, declared, value);
        }
    }

    /// The graph of a matrix whose rows and columns are numbered from `first`.
    pub fn finish_matrix(
        mut self,
        first: u32,
        shape: [usize; 2],
        format: &str,
        context: &Context,
    ) -> Result<Loaded, Fault> {
        let names = Names::counting(first, shape[0].max(shape[1]));
        if self.options.bipartite != Some(true) {
            return self.finish(names, format, context);
        }
        check_nodes(shape[0] + shape[1], self.ends.len())?;
        self.pad_weights();
        if self.kinds[0].1 == Entry::Mirrored {
            self.mirror(0..self.ends.len());
        }
        self.take_all_as(Entry::Edge);
        self.finish_two_mode(&names, shape, format, context)
    }

    /// The position and the value of each entry of a matrix, those that a symmetric one leaves out included.
    pub fn into_entries(mut self) -> Vec<([u32; 2], f64)> {
        self.weights.resize(self.ends.len(), 1.0);
        if self.kinds[0].1 == Entry::Mirrored {
            self.mirror(0..self.ends.len());
        }
        self.ends.into_iter().zip(self.weights).collect()
    }

    /// The graph between the sources and the targets as two sets. See [`Sides::separate`].
    pub fn finish_two_mode(
        mut self,
        names: &Names,
        declared: [usize; 2],
        format: &str,
        context: &Context,
    ) -> Result<Loaded, Fault> {
        let pieces = &mut [self.ends.as_flattened_mut()];
        let names = Sides::of(pieces, names.len(), context).separate(pieces, names, declared)?;
        self.is_declared = false;
        self.finish(names, format, context).map(Loaded::with_sides)
    }

    pub fn finish(mut self, names: Names, format: &str, context: &Context) -> Result<Loaded, Fault> {
        context.begin("building the graph", None);
        let (listed, weighted) = (self.ends.len(), !self.weights.is_empty());
        check_nodes(names.len(), listed)?;
        self.pad_weights();
        self.kinds.pop_if(|last| last.0 == listed && listed > 0);
        let undirected = match self.kinds[..] {
            [(_, Entry::Edge)] => Some(Symmetrize::Sum),
            [(_, Entry::Mirrored)] => Some(Symmetrize::Max),
            _ => None,
        };
        // Among arcs, an edge is an arc each way.
        if self.kinds.len() > 1 && (weighted || self.options.directed) {
            let kinds = std::mem::take(&mut self.kinds);
            for (index, &(first, _)) in kinds.iter().enumerate().filter(|run| run.1.1 == Entry::Edge) {
                self.mirror(first..kinds.get(index + 1).map_or(listed, |next| next.0));
            }
        }
        let edges = Edges { ends: &self.ends, weights: weighted.then_some(&self.weights) };
        let (graph, mut merged) =
            build_as_asked(names.len(), edges, undirected, self.options, &context.alone())?;
        let remark = lost_directions(&graph, &merged).filter(|_| self.is_declared && undirected.is_none());
        merged.duplicates_merged = merged.duplicates_merged.saturating_sub(self.ends.len() - listed);
        let ends = if self.attributes.columns.is_empty() { Vec::new() } else { self.ends };
        let attributes =
            Attributes { edges: self.attributes.moved(|row| Some(row as u32)), ends, ..Default::default() };
        Ok(Loaded {
            graph,
            names,
            merged,
            reading: [format.into()].into_iter().chain(remark).collect(),
            attributes,
        })
    }

    fn pad_weights(&mut self) {
        if !self.weights.is_empty() {
            self.weights.resize(self.ends.len(), 1.0);
        }
    }

    /// Appends the reverse of each of these entries that is an edge between two nodes.
    fn mirror(&mut self, entries: Range<usize>) {
        for entry in entries {
            let ([u, v], weight) = (self.ends[entry], self.weights.get(entry).copied());
            if u != v && weight != Some(0.0) {
                self.ends.push([v, u]);
                self.weights.extend(weight);
            }
        }
    }
}

/// The entries of a matrix that are not zero, its shape, and the number of zeros that it stored.
pub struct Matrix<'a> {
    pub edges: EdgeBuffer<'a>,
    pub shape: [usize; 2],
    pub zeros: usize,
}

impl Matrix<'_> {
    /// Its rows and columns are numbered from `first`.
    pub fn into_graph(self, first: u32, format: &str, context: &Context) -> Result<Loaded, Fault> {
        let mut loaded = self.edges.finish_matrix(first, self.shape, format, context)?;
        loaded.merged.zero_weights_dropped += self.zeros;
        Ok(loaded)
    }
}

/// Refuses a count of nodes that is out of all proportion to the file.
pub fn check_nodes(nodes: usize, edges: usize) -> Result<(), Fault> {
    if nodes > SPARE_NODES + 16 * edges {
        let limit = format!("the limit is {SPARE_NODES} plus 16 for each edge");
        return Err(Fault::new(format!("{nodes} nodes are declared for only {edges} edges; {limit}")));
    }
    Ok(())
}

/// Refuses a matrix that is not square, unless its rows and columns are different nodes.
pub fn check_shape([rows, columns]: [usize; 2], options: &ReadOptions) -> Result<(), String> {
    if rows != columns && options.bipartite != Some(true) {
        return Err(format!(
            "the matrix has {rows} rows and {columns} columns, but an adjacency matrix is square; if they are two kinds of node, use --bipartite"
        ));
    }
    Ok(())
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

/// The first `N` words of a line, and how many of those it has.
#[inline]
pub fn first_tokens<const N: usize>(line: &[u8]) -> ([&[u8]; N], usize) {
    let mut words = [&[][..]; N];
    let count = words.iter_mut().zip(tokens(line)).map(|(word, token)| *word = token).count();
    (words, count)
}

#[inline]
pub fn count(token: &[u8]) -> Result<u64, String> {
    let add = |number: u64, digit: &u8| {
        number.checked_mul(10)?.checked_add(char::from(*digit).to_digit(10)?.into())
    };
    let digits = token.strip_prefix(b"+").unwrap_or(token);
    let number = digits.iter().try_fold(0, add).filter(|_| !digits.is_empty());
    number.ok_or_else(|| format!("`{}` is not a whole number", printable(token)))
}

pub fn node_count(token: &[u8]) -> Result<usize, String> {
    let nodes = count(token)?;
    if nodes <= MAX_NODES as u64 { Ok(nodes as usize) } else { Err(BuildError::TooManyNodes.to_string()) }
}

/// The index of a node that the file numbers from 1.
#[inline]
pub fn node(token: &[u8], nodes: usize) -> Result<u32, String> {
    match count(token)? {
        number if (1..=nodes as u64).contains(&number) => Ok(number as u32 - 1),
        number => Err(format!("node {number} is outside the declared range from 1 to {nodes}")),
    }
}
