//! Graphs in the formats that other programs read.

use std::io;
use std::io::Write;
use std::path::Path;

use eigencut_graph::{Graph, Kind, Names, ecsr};

use super::edges::{RUN, has_values, write_edges};
use super::xml::{gexf, graphml};
use super::{push, push_field, write_rows};
use crate::attributes::Attributes;
use crate::{Format, extensions};

/// A format that can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writer {
    /// An edge list with this separator. It cannot hold isolated nodes.
    EdgeList(u8),
    /// Matrix Market. Nodes are numbered from 1, and a two-mode graph is its rows by its columns.
    MatrixMarket,
    /// METIS. Nodes are numbered from 1, and weights must be whole.
    Metis,
    /// GraphML.
    GraphMl,
    /// GEXF, for Gephi.
    Gexf,
    /// The binary format, which holds everything.
    Ecsr,
}

impl Writer {
    /// The format for a file's name. Without an extension, it is an edge list.
    pub fn of_path(path: &Path) -> Option<Self> {
        match (Format::of_path(path), &*extensions(path).0) {
            (_, "csv") => Some(Self::EdgeList(b',')),
            (_, "tsv") => Some(Self::EdgeList(b'\t')),
            (Some(Format::EdgeList), _) | (_, "") => Some(Self::EdgeList(b' ')),
            (Some(Format::MatrixMarket), _) => Some(Self::MatrixMarket),
            (Some(Format::Metis), _) => Some(Self::Metis),
            (Some(Format::GraphMl), _) => Some(Self::GraphMl),
            (Some(Format::Gexf), _) => Some(Self::Gexf),
            (Some(Format::Ecsr), _) => Some(Self::Ecsr),
            _ => None,
        }
    }

    /// Writes the graph.
    ///
    /// # Panics
    /// Unless there is a name for each node.
    pub fn write(self, out: &mut dyn Write, graph: &Graph, names: &Names) -> io::Result<()> {
        self.write_with(out, graph, names, &Attributes::default())
    }

    /// Whether the format holds attributes.
    pub fn has_attributes(self) -> bool {
        matches!(self, Self::GraphMl | Self::Gexf)
    }

    /// The same with these `attributes`, if the format holds any. An edge that was listed several times has those of the first.
    pub fn write_with(
        self,
        out: &mut dyn Write,
        graph: &Graph,
        names: &Names,
        attributes: &Attributes,
    ) -> io::Result<()> {
        assert_eq!(names.len(), graph.node_count(), "one name for each node");
        match self {
            Self::EdgeList(separator) => edge_list(out, graph, names, separator),
            Self::MatrixMarket => matrix_market(out, graph),
            Self::Metis => metis(out, graph),
            Self::GraphMl => graphml(out, graph, names, attributes),
            Self::Gexf => gexf(out, graph, names, attributes),
            Self::Ecsr => ecsr::write(out, graph, names),
        }
    }
}

/// The shortest text that reads back as the same number.
fn push_weight(row: &mut Vec<u8>, before: u8, weight: Option<f64>) {
    match weight {
        Some(weight) if (1e-4..1e16).contains(&weight.abs()) => {
            push(row, format_args!("{}{weight}", char::from(before)))
        }
        Some(weight) => push(row, format_args!("{}{weight:e}", char::from(before))),
        None => {}
    }
}

fn edge_list(out: &mut dyn Write, graph: &Graph, names: &Names, separator: u8) -> io::Result<()> {
    // Readers of blank-separated lists, such as igraph's, take neither a header nor a comment.
    if separator != b' ' {
        let titles = &["source", "target", "weight"][..2 + usize::from(has_values(graph))];
        writeln!(out, "{}", titles.join(&char::from(separator).to_string()))?;
    }
    write_edges(out, graph, |row, u, v, weight| {
        push_field(row, &names.get(u), separator);
        row.push(separator);
        push_field(row, &names.get(v), separator);
        push_weight(row, separator, weight);
        row.push(b'\n');
    })
}

fn matrix_market(out: &mut dyn Write, graph: &Graph) -> io::Result<()> {
    let (n, field) = (graph.node_count(), if has_values(graph) { "real" } else { "pattern" });
    let (is_symmetric, first_column) =
        (matches!(graph.kind(), Kind::Undirected | Kind::Signed), graph.kind().rows());
    let (rows, columns) = first_column.map_or((n, n), |rows| (rows, n - rows));
    let loops = if graph.kind() == Kind::Signed {
        graph.layers().iter().map(Graph::loop_count).sum()
    } else {
        graph.loop_count()
    };
    let (symmetry, entries) =
        (if is_symmetric { "symmetric" } else { "general" }, graph.edge_count() + loops);
    writeln!(out, "%%MatrixMarket matrix coordinate {field} {symmetry}\n{rows} {columns} {entries}")?;
    write_edges(out, graph, |row, u, v, weight| {
        let (i, j) = if is_symmetric { (v, u) } else { (u, v - first_column.unwrap_or(0)) };
        push(row, format_args!("{} {}", i + 1, j + 1));
        push_weight(row, b' ', weight);
        row.push(b'\n');
    })
}

fn metis(out: &mut dyn Write, graph: &Graph) -> io::Result<()> {
    if graph.kind().has_layers() {
        return Err(io::Error::other(format!("METIS cannot hold a {} graph", graph.kind().name())));
    }
    if let Some(weight) = graph
        .weights()
        .unwrap_or_default()
        .iter()
        .find(|weight| weight.fract() != 0.0 || **weight > i32::MAX.into())
    {
        return Err(io::Error::other(format!(
            "METIS takes whole weights below 2³¹ only, not {weight:?}; use --unweighted or another format"
        )));
    }
    if graph.loop_count() > 0 {
        return Err(io::Error::other("METIS takes no self-loops"));
    }
    writeln!(
        out,
        "{} {}{}",
        graph.node_count(),
        graph.edge_count(),
        if graph.weights().is_some() { " 1" } else { "" }
    )?;
    write_rows(out, graph.node_count(), RUN, |node, row| {
        for (index, (neighbor, weight)) in graph.edges(node).enumerate() {
            push(row, format_args!("{}{}", if index > 0 { " " } else { "" }, neighbor + 1));
            push_weight(row, b' ', graph.weights().map(|_| weight));
        }
        row.push(b'\n');
    })
}
