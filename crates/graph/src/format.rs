//! The kinds of graph file, and telling them apart.

use std::path::Path;

use bstr::ByteSlice;

/// A kind of graph file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// One edge a line, CSV included.
    EdgeList,
    /// A sparse or dense matrix.
    MatrixMarket,
    /// One node's neighbours a line.
    Metis,
    /// The Graph Modelling Language.
    Gml,
    /// XML.
    GraphMl,
    /// A `.net` file.
    Pajek,
    /// eigencut's own binary format.
    Ecsr,
}

/// A file name's extension in lower case, and its compression's: `("csv", "gz")` for `a.CSV.gz`. Either may be empty.
pub fn extensions(path: &Path) -> (String, &'static str) {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let packed = ["gz", "bz2", "zst"]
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
            "net" | "pajek" => Some(Self::Pajek),
            "ecsr" => Some(Self::Ecsr),
            _ => None,
        }
    }

    /// The format that a file's first bytes announce. Edge lists and METIS files announce nothing.
    pub(crate) fn of_content(start: &[u8]) -> Option<Self> {
        let text = start.trim_ascii_start().to_ascii_lowercase();
        let mut words = text
            .lines()
            .filter(|line| !matches!(line.trim_ascii_start(), [b'%' | b'#', ..]))
            .flat_map(|line| line.fields());
        let opens_graph =
            || text.find_iter("graph").any(|at| text[at + 5..].trim_ascii_start().starts_with(b"["));
        match words.next().unwrap_or_default() {
            _ if start.starts_with(&crate::ecsr::MAGIC) => Some(Self::Ecsr),
            _ if text.starts_with(b"%")
                && text.trim_start_with(|mark| mark == '%').starts_with(b"matrixmarket") =>
            {
                Some(Self::MatrixMarket)
            }
            _ if ["<?xml", "<graphml", "<!--"].iter().any(|opening| text.starts_with_str(opening)) => {
                Some(Self::GraphMl)
            }
            b"*vertices" | b"*network" => Some(Self::Pajek),
            word if [&b"graph"[..], b"creator", b"version"].iter().any(|key| word.starts_with(key))
                && opens_graph() =>
            {
                Some(Self::Gml)
            }
            _ => None,
        }
    }
}
