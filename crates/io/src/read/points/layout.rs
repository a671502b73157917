//! The header of a table of points, and its columns of names and coordinates, judged from its first rows.

use std::collections::HashSet;

use eigencut_graph::names::{is_integer, plain_number};

use crate::read::error::Fault;
use crate::read::table::header::{chosen_column, column_names, word};
use crate::read::table::number::{decimal_mark, is_number, is_spreadsheet_error};
use crate::read::table::records::{Dialect, Row};
use crate::read::table::sample::Sample;
use crate::read::{Decimal, ReadOptions, Separator};
use crate::text::printable;

const NAME_WORDS: [&str; 8] = ["name", "id", "node", "point", "row", "rowname", "index", "sample"];
/// What programs write for a missing number. They are no names of columns.
const MISSING: [&str; 4] = ["", "na", "null", "none"];

pub struct Layout {
    pub dialect: Dialect,
    pub decimal: Decimal,
    /// Where the first row of data starts.
    pub data_offset: usize,
    pub header: Option<Vec<u8>>,
    /// The names of the columns, if they have any.
    titles: Vec<Vec<u8>>,
    pub width: usize,
    pub names: Option<usize>,
    pub coordinates: Vec<usize>,
}

impl Layout {
    pub fn detect(head: &[u8], options: &ReadOptions) -> Result<Self, Fault> {
        let dialect = Dialect { separator: Separator::Blanks, comments: !options.no_comments, quotes: true };
        let sample = Sample::new(head, options.separator, dialect, |_| false);
        sample.comments.iter().try_for_each(refuse_error_as_comment)?;
        let is_title =
            |row: &&Row| row.len() == 1 && !is_number(row.field(0)) && sample.mostly(|data| data.len() > 1);
        let rows = &sample.rows[sample.rows.iter().take_while(is_title).count()..];
        let empty = || Fault::new("the file has no points");
        let (first, below) = rows.split_first().ok_or_else(empty)?;
        let header = options.header.map_or_else(|| is_header(first, below), Ok)?.then_some(first);
        let data = if header.is_some() { below } else { rows };
        let data_offset = data.first().ok_or_else(empty)?.offset;
        let titles = header.map_or_else(Vec::new, |header| column_names(header, data));
        // A row that is too short has missing values, and one that is too long is an error too.
        let width =
            if header.is_some() { titles.len() } else { data[0].len().max(data[data.len() / 2].len()) };

        let chosen = options.columns.iter().map(|column| chosen_column(column, &titles, width));
        let chosen = chosen.collect::<Result<Vec<_>, _>>()?;
        let others = || (0..width).filter(|column| !chosen.contains(column));
        let title = |column: usize| titles.get(column).map(|title| word(title));
        let is_index = |&column: &usize| {
            titles.get(column).is_some_and(Vec::is_empty)
                || title(column).is_some_and(|word| word.starts_with("unnamed") || word == "indexlevel0")
        };
        let is_named = |&column: &usize| {
            titles.get(column).is_some_and(|own| {
                NAME_WORDS.contains(&&*word(own)) || own.to_ascii_lowercase().ends_with(b"_id")
            })
        };
        let differs = |&column: &usize| {
            HashSet::<&[u8]>::from_iter(data.iter().map(|row| row.field(column))).len() == data.len()
        };
        let could_name = || others().filter(|_| width > 1);
        let names = (could_name().find(|column| is_text(data, *column) && differs(column)))
            .or_else(|| could_name().find(is_named))
            .or_else(|| could_name().find(|column| is_index(column) && differs(column)));
        let is_coordinate = |column: &usize| Some(*column) != names && !is_index(column) && !is_named(column);
        let coordinates =
            if chosen.is_empty() { others().filter(is_coordinate).collect() } else { chosen.clone() };
        if header.is_none()
            && chosen.is_empty()
            && width > 1
            && data.len() >= 8
            && counts_up(data.iter().map(|row| row.field(0))).is_some()
        {
            return Err(first.fault(
                "does column 1 number the rows, or is it a coordinate? Add a header that calls it `id`, or list the coordinates with --columns",
            ));
        }
        let decimal =
            options.decimal.map_or_else(|| decimal_mark(data, &coordinates, sample.dialect.separator), Ok)?;
        let header = header.map(|header| header.text.to_vec());
        Ok(Self { dialect: sample.dialect, decimal, data_offset, header, titles, width, names, coordinates })
    }

    /// A column, for a message.
    pub fn column(&self, column: usize) -> String {
        let title = self.titles.get(column).filter(|title| !title.is_empty());
        format!(
            "column {}{}",
            column + 1,
            title.map_or_else(String::new, |title| format!(" (`{}`)", printable(title)))
        )
    }

    pub fn describe(&self, kind: String) -> Vec<String> {
        let ignored = self.width.saturating_sub(self.coordinates.len() + usize::from(self.names.is_some()));
        let phrases = [
            Some(kind),
            self.header.as_ref().map(|_| format!("header `{}`", printable(&bstr::join(", ", &self.titles)))),
            self.names.map(|column| format!("names in column {}", column + 1)),
            (self.decimal == Decimal::Comma).then(|| "decimal commas".into()),
            (ignored > 0).then(|| format!("columns ignored: {ignored}")),
        ];
        phrases.into_iter().flatten().collect()
    }
}

/// A row that starts with a spreadsheet's error is no comment, though it looks like one.
pub fn refuse_error_as_comment(row: &Row) -> Result<(), Fault> {
    let cell = [b"#", row.field(0)].concat();
    if row.text.starts_with(&cell) && !cell.contains(&b' ') && is_spreadsheet_error(&cell) {
        return Err(row.fault(format_args!("column 1: `{}` is not a number", printable(&cell))));
    }
    Ok(())
}

/// Whether most of a column's cells are words.
fn is_text(rows: &[Row], column: usize) -> bool {
    2 * rows.iter().filter(|row| !is_number(row.field(column))).count() > rows.len()
}

/// The number that these cells count up from, if they do.
fn counts_up<'a>(cells: impl Iterator<Item = &'a [u8]>) -> Option<u32> {
    let all: Vec<u32> = cells.map(plain_number).collect::<Option<_>>()?;
    (all.len() > 1 && all.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]))).then(|| all[0])
}

/// A header has words above the numbers, or counts as pandas' default and a row of years do. A short count may be a point.
fn is_header(first: &Row, below: &[Row]) -> Result<bool, Fault> {
    let heads =
        || (0..first.len()).filter(|&column| !is_text(below, column)).map(|column| first.field(column));
    let is_word = |cell: &[u8]| !is_number(cell) && (!cell.is_ascii() || !MISSING.contains(&&*word(cell)));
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
