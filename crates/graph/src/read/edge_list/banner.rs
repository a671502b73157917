//! What the opening comments of KONECT, Network Repository and SNAP say.

use bstr::ByteSlice;

use crate::names::plain_number;
use crate::read::table::records::Row;

#[derive(Default)]
pub struct Banner {
    pub bipartite: bool,
    pub unweighted: bool,
    /// The declared number of rows, and the line that declares it.
    pub rows: Option<(usize, u64)>,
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
        let (mut banner, mut konect) = (Self::default(), false);
        for (index, row) in comments.iter().enumerate() {
            match words(row).iter().map(String::as_str).collect::<Vec<_>>()[..] {
                ["%", kind @ ("sym" | "asym" | "bip" | "directed" | "undirected" | "bipartite"), weights]
                    if index == 0 =>
                {
                    (banner.bipartite, banner.unweighted, konect) =
                        (kind.starts_with("bip"), weights == "unweighted", true);
                }
                ["%", rows, _, _] if index == 1 && konect => banner.rows = count(rows, row),
                ["#", "Nodes:", _, "Edges:", rows] => banner.rows = count(rows, row),
                _ => {}
            }
        }
        banner
    }
}
