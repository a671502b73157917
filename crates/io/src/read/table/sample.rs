//! The first rows of a table, and the separator that they show.

use eigencut_graph::names::is_integer;

use super::number::is_number;
use super::records::{Dialect, Row, Rows, Separator};
use crate::read::input::lines;
use crate::text::printable;

/// The most rows that are sampled, titles and header included.
pub const ROWS: usize = 1000;
/// A header is looked for this far down.
pub const TOP: usize = 12;
/// In order of preference: names hold commas and bars more often than tabs or semicolons.
const CANDIDATES: [Separator; 5] = [
    Separator::Byte(b'\t'),
    Separator::Byte(b';'),
    Separator::Byte(b','),
    Separator::Byte(b'|'),
    Separator::Blanks,
];

pub struct Sample<'a> {
    pub dialect: Dialect,
    /// The comments above the first row.
    pub comments: Vec<Row<'a>>,
    pub rows: Vec<Row<'a>>,
}

impl<'a> Sample<'a> {
    /// Splits `head` by the given separator or, failing that, by the one that makes most sense of it.
    pub fn new(
        head: &'a [u8],
        separator: Option<Separator>,
        dialect: Dialect,
        is_header: impl Fn(&Row) -> bool,
    ) -> Self {
        let split = |separator| Self::split(head, Dialect { separator, ..dialect });
        // Excel names the separator on a line of its own.
        let declared = lines(head).next().and_then(|line| match line.trim_ascii_start() {
            [b's', b'e', b'p', b'=', byte] => Some(Separator::Byte(*byte)),
            _ => None,
        });
        if let Some(separator) = separator.or(declared) {
            return split(separator);
        }
        let mut samples = CANDIDATES.map(split);
        let blanks = samples.len() - 1;
        let first = |test: &dyn Fn(&Self) -> bool| samples.iter().position(test);
        // `"a,b" c` is not split at its comma.
        let splits_quotes = |sample: &Self| {
            sample
                .rows
                .iter()
                .flat_map(Row::fields)
                .any(|field| memchr::memchr_iter(b'"', field).count() % 2 == 1)
        };
        let two_columns = |sample: &Self| {
            sample.mostly(|row| row.len() >= 2)
                && !(splits_quotes(sample) && samples[blanks].is_even() && !splits_quotes(&samples[blanks]))
        };
        let integers =
            |sample: &Self| sample.mostly(|row| is_integer(row.field(0)) && is_integer(row.field(1)));
        // `a b 0,5` and `a b {'x': 1, 'y': 2}` have commas that separate nothing.
        let commas_in_weights = samples[blanks].mostly(|row| {
            let last = row.field(2);
            row.len() == 3
                && (last.starts_with(b"{") || is_number(last))
                && !row.field(0).contains(&b',')
                && !row.field(1).contains(&b',')
        });
        let chosen = first(&|sample| {
            two_columns(sample) && sample.rows.iter().take(TOP).chain(sample.comments.last()).any(&is_header)
        })
        .or_else(|| first(&integers))
        .or_else(|| {
            first(&two_columns)
                .filter(|&index| !(commas_in_weights && CANDIDATES[index] == Separator::Byte(b',')))
        })
        .or_else(|| {
            first(&|sample| !two_columns(&samples[blanks]) && sample.rows.iter().any(|row| row.len() >= 2))
        })
        .unwrap_or(blanks);
        // Among integers a tab is just a blank, and files mix the two.
        let same_rows = |(a, b): (&Row, &Row)| a.len() == b.len() || a.len() == 1;
        let tabs_as_blanks = chosen == 0
            && integers(&samples[blanks])
            && samples[0].rows.iter().zip(&samples[blanks].rows).all(same_rows);
        samples.swap(0, if tabs_as_blanks { blanks } else { chosen });
        let [sample, ..] = samples;
        sample
    }

    /// Stops at a fault, which the full parse will report.
    pub fn split(head: &'a [u8], dialect: Dialect) -> Self {
        let mut sample = Self { dialect, comments: Vec::new(), rows: Vec::new() };
        let mut rows = Rows::new(head, dialect);
        while let Ok(Some(row)) = rows.next() {
            match row.comment {
                true if sample.rows.is_empty() && sample.comments.len() < ROWS => {
                    sample.comments.push(row.clone())
                }
                true => {}
                false if sample.rows.len() == ROWS => break,
                false => sample.rows.push(row.clone()),
            }
        }
        sample
    }

    /// Whether most of the later rows pass. The earlier ones may be titles.
    pub fn mostly(&self, test: impl Fn(&Row) -> bool) -> bool {
        let body = self.body();
        !body.is_empty() && 2 * body.iter().filter(|row| test(row)).count() >= body.len()
    }

    /// Whether all rows have two fields, or all have three.
    fn is_even(&self) -> bool {
        self.rows.first().is_some_and(|first| {
            matches!(first.len(), 2 | 3) && self.rows.iter().all(|row| row.len() == first.len())
        })
    }

    /// The first rows as they were split, to follow a message.
    pub fn shown(&self) -> String {
        shown(&format!(", split at {}", self.dialect.separator), self.rows.iter().map(Row::to_vec))
    }

    /// The rows that are data if any are.
    pub fn body(&self) -> &[Row<'a>] {
        &self.rows[TOP.min(self.rows.len() / 2)..]
    }
}

/// The first of these rows, to follow a message.
pub fn shown<'a>(how: &str, rows: impl Iterator<Item = Vec<&'a [u8]>>) -> String {
    let row = |cells: Vec<&[u8]>| format!("\n  {}", printable(&bstr::join(" │ ", cells)));
    format!("\nThe first rows{how}:{}", String::from_iter(rows.take(4).map(row)))
}
