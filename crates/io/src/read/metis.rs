//! METIS: a line `nodes edges [fmt [ncon]]`, then a line of neighbours for each node, numbered from 1.

use eigencut_runtime::Context;
use rayon::prelude::*;

use super::declared::{EdgeBuffer, Entry, count, for_each_line, node, node_count, tokens};
use super::error::Fault;
use super::input::Input;
use super::{Loaded, ReadOptions};
use eigencut_graph::Names;

#[derive(Clone, Copy)]
struct Header {
    line: u64,
    nodes: usize,
    edges: u64,
    /// The size and weights of the node itself, which precede its neighbours.
    node_fields: usize,
    weighted: bool,
}

const REMEDY: &str = "if this is an edge list, use --format edges";

impl Header {
    fn parse(line: &[u8], number: u64) -> Result<Self, String> {
        let fields: Vec<&[u8]> = tokens(line).take(5).collect();
        if !(2..=4).contains(&fields.len()) {
            return Err(format!("a METIS file starts with `nodes edges [fmt [ncon]]`; {REMEDY}"));
        }
        let optional =
            |index: usize, default: u64| fields.get(index).map_or(Ok(default), |field| count(field));
        // The digits of fmt say whether there are node sizes, node weights and edge weights.
        let (fmt, constraints) = (optional(2, 0)?, optional(3, 1)?.clamp(1, u32::MAX.into()));
        if ![0, 1, 10, 11, 100, 101, 110, 111].contains(&fmt) {
            return Err(format!("{fmt} is not a METIS format code; {REMEDY}"));
        }
        let node_fields = (fmt / 100 + fmt / 10 % 10 * constraints) as usize;
        Ok(Self {
            line: number,
            nodes: node_count(fields[0])?,
            edges: count(fields[1])?,
            node_fields,
            weighted: fmt % 10 == 1,
        })
    }
}

pub fn read(input: Input, options: &ReadOptions, context: &Context) -> Result<Loaded, Fault> {
    let (mut header, mut rows, mut edges) = (None::<Header>, 0, EdgeBuffer::new(options));
    for_each_line(input, context, |line, number| {
        let blank = line.trim_ascii().is_empty();
        match header {
            _ if line.trim_ascii_start().starts_with(b"%") => {}
            None if blank => {}
            None => header = Some(Header::parse(line, number)?),
            Some(header) if rows == header.nodes && blank => {}
            Some(header) if rows == header.nodes => {
                return Err(format!("the file goes on after its {rows} nodes; {REMEDY}"));
            }
            Some(header) => {
                let mut fields = tokens(line);
                if fields.by_ref().take(header.node_fields).count() < header.node_fields {
                    return Err("the node's own weights are missing".into());
                }
                while let Some(neighbor) = fields.next() {
                    let weight = header.weighted.then(|| fields.next().unwrap_or_default());
                    edges.push([rows as u32, node(neighbor, header.nodes)?], weight)?;
                }
                rows += 1;
            }
        }
        Ok(())
    })?;

    let Header { line, nodes, edges: declared, .. } =
        header.ok_or_else(|| Fault::new("the file has only comments"))?;
    if rows < nodes {
        return Err(Fault::on(line, format!("{nodes} nodes are declared, but only {rows} follow; {REMEDY}")));
    }
    let listed = |keep: fn(&[u32; 2]) -> bool| edges.ends.iter().filter(|ends| keep(ends)).count();
    let (upward, downward, loops) = (listed(|[u, v]| u < v), listed(|[u, v]| u > v), listed(|[u, v]| u == v));
    if upward != downward || !(upward as u64..=(upward + loops) as u64).contains(&declared) {
        let found = upward + downward;
        return Err(Fault::on(
            line,
            format!(
                "{declared} edges are declared, each to be listed at both its ends, but {found} neighbours are listed"
            ),
        ));
    }
    if let Some([u, v]) = lopsided(&edges) {
        return Err(Fault::new(format!(
            "the edge between {} and {} has another weight at each of its ends",
            u + 1,
            v + 1
        )));
    }
    edges.take_all_as(Entry::Mirrored);
    let mut loaded = edges.finish(Names::counting(1, nodes), "METIS", context)?;
    // In a consistent file, every arc has merged with its reverse.
    let unexpected =
        loaded.merged.duplicates_merged.checked_sub(upward - loaded.merged.zero_weights_dropped / 2);
    loaded.merged.duplicates_merged =
        unexpected.ok_or_else(|| Fault::new("some edges are listed at only one of their ends"))? / 2;
    Ok(loaded)
}

/// An edge that is listed at both its ends, with different weights.
fn lopsided(edges: &EdgeBuffer) -> Option<[u32; 2]> {
    let entry = |(&[u, v], weight): (&[u32; 2], &f64)| ([u.min(v), u.max(v)], u < v, weight.to_bits());
    let mut entries: Vec<_> = edges.ends.iter().zip(&edges.weights).map(entry).collect();
    entries.par_sort_unstable();
    let differs = |copies: &&[([u32; 2], bool, u64)]| {
        let (down, up) = copies.split_at(copies.partition_point(|copy| !copy.1));
        down.iter().zip(up).any(|(a, b)| a.2 != b.2)
    };
    entries.chunk_by(|a, b| a.0 == b.0).find(differs).map(|copies| copies[0].0)
}
