//! Where the points begin in a text.

use eigencut_graph::names::is_integer;

use super::roles::NAME_WORDS;
use crate::read::error::Fault;
use crate::read::table::counts_up;
use crate::read::table::header::{Top, column_titles, word};
use crate::read::table::lines::Heading;
use crate::read::table::number::{is_missing, is_number, truth};
use crate::read::table::records::{Dialect, Row};
use crate::read::table::sample::Sample;
use crate::read::{ReadOptions, Separator};

pub fn judge(head: &[u8], options: &ReadOptions) -> Result<Heading, Fault> {
    let dialect = Dialect { separator: Separator::Blanks, comments: !options.no_comments, quotes: true };
    let sample = Sample::new(head, options.separator, dialect, |_| false);
    let is_title =
        |row: &&Row| row.len() == 1 && !is_number(row.field(0)) && sample.mostly(|data| data.len() > 1);
    let titles = sample.rows.iter().take_while(is_title).count();
    let (rows, empty) = (&sample.rows[titles..], || Fault::new("the file has no points"));
    let (first, below) = rows.split_first().ok_or_else(empty)?;
    let header = options.header.map_or_else(|| is_header(first, below), Ok)?.then_some(first);
    let data = Some(if header.is_some() { below } else { rows })
        .filter(|data| !data.is_empty())
        .ok_or_else(empty)?;
    let words = header.map(|header| column_titles(header, data));
    // A row that is too short has missing values, and one that is too long is an error too.
    let width = words.as_ref().map_or(data[0].len().max(data[data.len() / 2].len()), Vec::len);
    Ok(Heading::new(&sample, &Top { titles, header, data }, words.as_deref(), width))
}

/// Whether most of a column's cells are words.
fn is_text(rows: &[Row], column: usize) -> bool {
    2 * rows.iter().filter(|row| !is_number(row.field(column))).count() > rows.len()
}

/// A header has words above the numbers, or counts as pandas' default and a row of years do. A short count may be a point.
fn is_header(first: &Row, below: &[Row]) -> Result<bool, Fault> {
    let heads =
        || (0..first.len()).filter(|&column| !is_text(below, column)).map(|column| first.field(column));
    let is_word = |cell: &[u8]| {
        !is_number(cell)
            && !is_missing(cell)
            && truth(cell).is_none()
            && (!cell.is_ascii() || !word(cell).is_empty())
    };
    if heads().any(is_word) && !heads().any(is_number) {
        return Ok(!below.is_empty() || heads().all(is_word));
    }
    let numbers = Vec::from_iter(heads().skip_while(|cell| !is_number(cell)));
    let Some(start) = counts_up(numbers.iter().copied()) else { return Ok(false) };
    let is_whole = |row: &&Row| row.fields().all(|cell| is_integer(cell) || !is_number(cell));
    let has_title = first.field(0).is_empty() || NAME_WORDS.contains(&&*word(first.field(0)));
    match (start, numbers.len()) {
        _ if has_title => Ok(true),
        (_, 6..) => Ok(true),
        (0 | 1900..2100, _) if 2 * below.iter().filter(is_whole).count() < below.len() => Ok(true),
        (1..1000, 2) => Ok(false),
        _ => Err(first.fault("is this a header or a point? Say which with --header or --no-header")),
    }
}
