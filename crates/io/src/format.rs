//! The kinds of graph file, and telling them apart.

use std::path::Path;

use bstr::ByteSlice;
use eigencut_graph::names::is_integer;

use crate::compression::Compression;

/// A kind of graph file. Parquet and Arrow need the feature `arrow`, and SciPy's matrices the feature `npz`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Format {
    /// One edge a line, CSV included.
    #[cfg_attr(feature = "clap", value(name = "edges", aliases = ["edgelist", "csv", "tsv"]))]
    EdgeList,
    /// A sparse or dense matrix.
    #[cfg_attr(feature = "clap", value(name = "mtx", alias = "matrix-market"))]
    MatrixMarket,
    /// One node's neighbours a line.
    Metis,
    /// The Graph Modelling Language.
    Gml,
    /// XML.
    #[cfg_attr(feature = "clap", value(name = "graphml"))]
    GraphMl,
    /// A `.net` file.
    Pajek,
    /// eigencut's own binary format.
    Ecsr,
    /// A table of edges in Parquet.
    Parquet,
    /// The same in Arrow IPC, also known as Feather.
    #[cfg_attr(feature = "clap", value(alias = "feather"))]
    Arrow,
    /// A sparse matrix as SciPy saves it.
    Npz,
    /// Gephi's XML.
    Gexf,
    /// A problem line `p`, then the edges, as in the DIMACS and PACE challenges.
    Dimacs,
    /// A node and its neighbours on each line.
    #[cfg_attr(feature = "clap", value(name = "adjlist"))]
    AdjacencyList,
    /// GUESS's table of nodes and table of edges.
    Gdf,
    /// Cytoscape's lines of node, relation and nodes.
    Sif,
}

/// A file name's extension in lower case, and its compression's: `("csv", "gz")` for `a.CSV.gz`. Either may be empty.
pub fn extensions(path: &Path) -> (String, &'static str) {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let packed = Compression::ALL
        .map(Compression::extension)
        .into_iter()
        .find_map(|packing| Some((name.strip_suffix(packing)?.strip_suffix('.')?, packing)));
    let (name, packing) = packed.unwrap_or((&name, ""));
    (name.rsplit_once('.').map_or("", |(_, extension)| extension).to_owned(), packing)
}

impl Format {
    /// The format that a file's name stands for.
    pub fn of_path(path: &Path) -> Option<Self> {
        match &*extensions(path).0 {
            "txt" | "tsv" | "csv" | "edges" | "edgelist" | "el" => Some(Self::EdgeList),
            "mtx" | "mm" => Some(Self::MatrixMarket),
            "graph" | "mgraph" | "metis" => Some(Self::Metis),
            "gml" => Some(Self::Gml),
            "graphml" => Some(Self::GraphMl),
            "net" | "pajek" | "paj" => Some(Self::Pajek),
            "ecsr" => Some(Self::Ecsr),
            "parquet" | "pq" => Some(Self::Parquet),
            "arrow" | "arrows" | "feather" | "ipc" => Some(Self::Arrow),
            "npz" => Some(Self::Npz),
            "gexf" => Some(Self::Gexf),
            "dimacs" | "col" | "clq" | "gr" => Some(Self::Dimacs),
            "adjlist" | "adj" => Some(Self::AdjacencyList),
            "gdf" => Some(Self::Gdf),
            "sif" => Some(Self::Sif),
            _ => None,
        }
    }

    pub(crate) fn is_text(self) -> bool {
        !matches!(self, Self::Ecsr | Self::Parquet | Self::Arrow | Self::Npz)
    }

    /// The format that a file's first bytes announce. Edge lists, adjacency lists, METIS and SIF announce nothing.
    pub(crate) fn of_content(start: &[u8]) -> Option<Self> {
        let text = start.trim_ascii_start().to_ascii_lowercase();
        let mut words = text
            .lines()
            .filter(|line| !matches!(line.trim_ascii_start(), [b'%' | b'#', ..]))
            .flat_map(|line| line.fields());
        let opens_graph =
            || text.find_iter("graph").any(|at| text[at + 5..].trim_ascii_start().starts_with(b"["));
        match words.next().unwrap_or_default() {
            _ if start.starts_with(&eigencut_graph::ecsr::MAGIC) => Some(Self::Ecsr),
            // Genes are called PAR1 too.
            _ if start.starts_with(b"PAR1") && start.contains(&0) => Some(Self::Parquet),
            _ if start.starts_with(b"ARROW1\0") || start.starts_with(&[0xff; 4]) => Some(Self::Arrow),
            // Any other zip has been opened by now.
            _ if start.starts_with(b"PK\x03\x04") => Some(Self::Npz),
            _ if text.starts_with(b"<") && text.contains_str("<gexf") => Some(Self::Gexf),
            _ if text.starts_with(b"nodedef>") || text.starts_with(b"edgedef>") => Some(Self::Gdf),
            b"c" | b"p" if has_problem_line(&text) => Some(Self::Dimacs),
            _ if text.starts_with(b"%")
                && text.trim_start_with(|mark| mark == '%').starts_with(b"matrixmarket") =>
            {
                Some(Self::MatrixMarket)
            }
            _ if ["<?xml", "<graphml", "<!--"].iter().any(|opening| text.starts_with_str(opening)) => {
                Some(Self::GraphMl)
            }
            b"*vertices" | b"*network" | b"*partition" | b"*vector" | b"*permutation" => Some(Self::Pajek),
            word if [&b"graph"[..], b"creator", b"version"].iter().any(|key| word.starts_with(key))
                && opens_graph() =>
            {
                Some(Self::Gml)
            }
            _ => None,
        }
    }
}

/// Whether the first line that is no DIMACS comment is like `p edge 6 7`.
fn has_problem_line(text: &[u8]) -> bool {
    let mut lines = text.lines().map(|line| Vec::from_iter(line.fields().take(6)));
    let first = lines.find(|words| words.first().is_some_and(|word| !word.starts_with(b"c")));
    matches!(first.as_deref(), Some([b"p", kind, counts @ ..])
        if !is_integer(kind) && counts.len() >= 2 && counts.iter().all(|count| is_integer(count)))
}
