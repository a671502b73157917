//! DIMACS: a line such as `p edge 6 7`, then `e u v` or `a u v weight` for nodes numbered from 1. PACE's form has bare `u v`.

use eigencut_graph::Names;
use eigencut_runtime::Context;

use super::declared::{EdgeBuffer, Entry, count, first_tokens, for_each_line, node, node_count};
use super::error::Fault;
use super::input::Input;
use super::{Loaded, ReadOptions};
use crate::text::printable;

#[derive(Clone, Copy)]
struct Problem {
    line: u64,
    nodes: usize,
    edges: u64,
}

pub fn read(input: Input, options: &ReadOptions, context: &Context) -> Result<Loaded, Fault> {
    let (mut problem, mut edges, mut kind) = (None, EdgeBuffer::new(options), Entry::Mirrored);
    for_each_line(input, context, |text, line| {
        let (fields, len) = first_tokens::<6>(text);
        let (ends, weight) = match (&fields[..len], problem) {
            // Lines with `n` say something of one node.
            ([] | [[b'c', ..], ..], _) | ([b"n" | b"v", ..], Some(_)) => return Ok(()),
            // A two-layer drawing has a count for each layer.
            ([b"p", b"ocr", fixed, free, edges, ..], None) => {
                let nodes = node_count((count(fixed)?.saturating_add(count(free)?)).to_string().as_bytes())?;
                problem = Some(Problem { line, nodes, edges: count(edges)? });
                return Ok(());
            }
            ([b"p", _, nodes, edges], None) => {
                problem = Some(Problem { line, nodes: node_count(nodes)?, edges: count(edges)? });
                return Ok(());
            }
            (_, None) => {
                return Err(
                    "expected a line such as `p edge 6 7`; for an edge list, use --format edges".into()
                );
            }
            ([mark @ (b"e" | b"a"), u, v, rest @ ..], _) if rest.len() <= 1 || options.unweighted => {
                kind = if *mark == b"a" { Entry::Arc } else { kind };
                ([u, v], rest.first())
            }
            ([b"a", ..], _) if len > 4 => {
                return Err("this arc has several numbers; --unweighted ignores them".into());
            }
            ([u, v], _) => ([u, v], None),
            _ => return Err(format!("`{}` does not begin an edge", printable(fields[0]))),
        };
        let nodes = problem.map_or(0, |problem| problem.nodes);
        edges.push([node(ends[0], nodes)?, node(ends[1], nodes)?], weight.copied())
    })?;

    let Problem { line, nodes, edges: declared } =
        problem.ok_or_else(|| Fault::new("the file has only comments"))?;
    // Some colouring problems list each edge twice, but count it once.
    let listed = edges.ends.len() as u64;
    if listed != declared && (kind == Entry::Arc || listed != declared.saturating_mul(2)) {
        return Err(Fault::on(line, format!("{declared} edges are declared, but {listed} follow")));
    }
    edges.take_all_as(kind);
    edges.finish(Names::counting(1, nodes), "DIMACS", context)
}
