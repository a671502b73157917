//! What the opening comments of KONECT, Network Repository and SNAP say.

use bstr::ByteSlice;

use crate::read::table::records::Row;
use eigencut_graph::names::plain_number;

#[derive(Clone, Copy, Default)]
pub struct Banner {
    /// Whether it is KONECT's, which settles the columns.
    pub is_konect: bool,
    pub bipartite: bool,
    pub undirected: bool,
    pub directed: bool,
    pub meaning: Meaning,
    /// The declared number of rows, and the line that declares it.
    pub rows: Option<(usize, u64)>,
    /// The declared nodes in each column.
    pub nodes: Option<[usize; 2]>,
}

/// What the rows mean.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Meaning {
    /// Edges, with weights if there is a third column.
    #[default]
    Edges,
    Unweighted,
    /// Each row counts again, as often as its third column says or else once.
    Counts,
    /// +1 adds an edge and −1 removes it.
    Changes,
}

impl Banner {
    pub fn of(comments: &[Row]) -> Self {
        let words = |row: &Row| -> Vec<String> {
            row.text
                .to_str_lossy()
                .split([' ', '\t', ','])
                .filter(|word| !word.is_empty())
                .map(String::from)
                .collect()
        };
        let count = |text: &str, row: &Row| Some((plain_number(text.as_bytes())? as usize, row.line));
        let mut banner = Self::default();
        for (index, row) in comments.iter().enumerate() {
            match words(row).iter().map(String::as_str).collect::<Vec<_>>()[..] {
                ["%", kind @ ("sym" | "asym" | "bip" | "directed" | "undirected" | "bipartite"), weights]
                    if index == 0 =>
                {
                    (banner.is_konect, banner.bipartite) = (true, kind.starts_with("bip"));
                    banner.undirected = matches!(kind, "sym" | "undirected");
                    banner.directed = matches!(kind, "asym" | "directed");
                    banner.meaning = match weights {
                        "unweighted" => Meaning::Unweighted,
                        "positive" => Meaning::Counts,
                        "dynamic" => Meaning::Changes,
                        _ => Meaning::Edges,
                    };
                }
                ["%", rows, sources, targets] if index == 1 && banner.is_konect => {
                    banner.rows = count(rows, row);
                    banner.nodes = count(sources, row)
                        .zip(count(targets, row))
                        .map(|(sources, targets)| [sources.0, targets.0]);
                }
                ["#", "Nodes:", _, "Edges:", rows] => banner.rows = count(rows, row),
                ["#", "Directed", "graph" | "graph:", ..] => banner.directed = true,
                _ => {}
            }
        }
        banner
    }
}
