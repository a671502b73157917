//! Telling titles and a header from data.

use super::number::is_number;
use super::records::{Row, Separator};
use super::sample::{Sample, TOP};
use crate::read::error::Fault;
use crate::text::printable;

/// What stands above the data.
pub struct Top<'a> {
    /// The number of rows above the header or the data that are neither.
    pub titles: usize,
    /// The header row.
    pub header: Option<&'a Row<'a>>,
    /// The sampled rows below.
    pub data: &'a [Row<'a>],
}

impl<'a> Top<'a> {
    /// `is_header(row, rows below)` judges the first row that is no title, unless the user has `said`.
    /// A row that passes `is_certain` is a header further down too.
    pub fn of(
        sample: &'a Sample<'a>,
        said: Option<bool>,
        is_certain: impl Fn(&Row, &[Row]) -> bool,
        is_header: impl Fn(&Row, &[Row]) -> bool,
    ) -> Result<Self, Fault> {
        let rows = &sample.rows[..];
        let at = |titles: usize, header: bool| Self {
            titles,
            header: header.then(|| &rows[titles]),
            data: &rows[titles + usize::from(header)..],
        };
        if rows.is_empty() || said == Some(false) {
            return Ok(at(0, false));
        }
        let is_title = |row: &Row| is_title(sample, row);
        let top = 0..TOP.min(rows.len());
        if let Some(header) = top.clone().find(|&index| is_certain(&rows[index], &rows[index + 1..])) {
            let set_apart = header > 0 && rows[header].line > rows[header - 1].line + 1;
            let numeric = |row: &Row| row.len() >= 2 && row.fields().all(is_number);
            if rows[..header].iter().all(|row| is_title(row) || set_apart && !numeric(row)) || said.is_some()
            {
                return Ok(at(header, true));
            }
            return Err(rows[header].fault("this looks like a header, but the rows above it look like data; say which with --header or --no-header"));
        }
        // Without a header to mark where the data begins, only what cannot be a damaged row counts as a title.
        let titles =
            top.clone().take_while(|&index| is_title(&rows[index]) && index + 1 < rows.len()).count();
        let header = (0..=titles)
            .rev()
            .find(|&index| rows[index].len() >= 2 && is_header(&rows[index], &rows[index + 1..]));
        Ok(match header {
            Some(header) if header + 1 >= titles => at(header, true),
            // A count may stand above the edges.
            _ if said.is_some() && titles > 0 && rows[titles].fields().all(is_number) => at(titles - 1, true),
            _ if said.is_some() => at(titles, true),
            _ => at(rows[..titles].iter().take_while(|row| is_prose(sample, row)).count(), false),
        })
    }
}

/// Whether a row has another shape than the data.
fn is_title(sample: &Sample, row: &Row) -> bool {
    let starts_with_number = |row: &Row| is_number(row.field(0)) || is_number(row.field(1));
    let filled = row.fields().filter(|field| !field.is_empty()).count();
    let other_width =
        sample.dialect.separator == Separator::Blanks && !sample.mostly(|data| data.len() == row.len());
    filled < 2
        || other_width && !row.fields().all(is_number)
        || !starts_with_number(row) && sample.mostly(|data| data.fields().take(2).all(is_number))
}

/// Words above rows of numbers, or Excel's `sep=` line.
fn is_prose(sample: &Sample, row: &Row) -> bool {
    let words =
        !is_number(row.field(0)) && !row.text.trim_ascii_start().first().is_some_and(u8::is_ascii_digit);
    row.text.starts_with(b"sep=") || words && sample.mostly(|data| data.fields().take(2).all(is_number))
}

/// A column's name in lower case, with letters and digits only.
pub fn word(field: &[u8]) -> String {
    field
        .iter()
        .filter(|byte| byte.is_ascii_alphanumeric())
        .map(|byte| char::from(byte.to_ascii_lowercase()))
        .collect()
}

/// The names of the columns of the data. R leaves out the name of its column of row names.
pub fn column_names(header: &Row, data: &[Row]) -> Vec<Vec<u8>> {
    let row_names = !data.is_empty()
        && data.iter().all(|row| row.len() == header.len() + 1)
        && header.text.starts_with(b"\"");
    row_names.then(Vec::new).into_iter().chain(header.fields().map(<[u8]>::to_vec)).collect()
}

/// How many leading columns are the row numbers that pandas and R add.
pub fn index_columns(names: &[Vec<u8>]) -> usize {
    let is_index =
        |name: &&Vec<u8>| name.is_empty() || word(name).starts_with("unnamed") || word(name) == "index";
    names.iter().take(names.len().saturating_sub(2)).take_while(is_index).count()
}

/// The first column whose name is among `words`, with earlier words preferred.
pub fn find_column(names: &[Vec<u8>], words: &[&str]) -> Option<usize> {
    words.iter().find_map(|wanted| names.iter().position(|name| word(name) == *wanted))
}

/// The column that the user has named, or given by its position from 1.
pub fn chosen_column(column: &str, names: &[Vec<u8>], width: usize) -> Result<usize, Fault> {
    let position = column.parse::<usize>().ok().filter(|position| (1..=width).contains(position));
    let by_name = || names.iter().position(|name| name.eq_ignore_ascii_case(column.as_bytes()));
    position.map(|position| position - 1).or_else(by_name).ok_or_else(|| {
        let [column, names] = [column.as_bytes(), &bstr::join(", ", names)].map(printable);
        Fault::new(format!("there is no column `{column}` among the {width} in the file ({names})"))
    })
}
