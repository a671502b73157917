//! Telling titles and a header from data.

use super::number::is_number;
use super::records::{Row, Separator};
use super::sample::{Sample, TOP};
use crate::read::error::Fault;

/// Names of the two id columns. They may also end in "id", "node" or "name".
pub const END_WORDS: [[&str; 2]; 20] = [
    ["source", "target"],
    ["from", "to"],
    ["src", "dst"],
    ["src", "dest"],
    ["src", "tgt"],
    ["src", "trg"],
    ["source", "destination"],
    ["source", "dest"],
    ["origin", "destination"],
    ["origin", "dest"],
    ["start", "end"],
    ["sender", "receiver"],
    ["sender", "recipient"],
    ["citing", "cited"],
    ["follower", "followee"],
    ["parent", "child"],
    ["head", "tail"],
    ["ego", "alter"],
    ["id1", "id2"],
    ["v1", "v2"],
];

/// What stands above the data.
#[derive(Clone, Copy)]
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

/// The titles of the columns of the data. R leaves out that of its column of row names.
pub fn column_titles<'a>(header: &'a Row, data: &[Row]) -> Vec<&'a [u8]> {
    let row_names = !data.is_empty()
        && data.iter().all(|row| row.len() == header.len() + 1)
        && header.text.starts_with(b"\"");
    row_names.then_some(&[][..]).into_iter().chain(header.fields()).collect()
}

/// The first column whose title is among `words`, with earlier words preferred.
pub fn find_column(titles: &[&[u8]], words: &[&str]) -> Option<usize> {
    let titles = Vec::from_iter(titles.iter().map(|title| word(title)));
    words.iter().find_map(|wanted| titles.iter().position(|title| title == wanted))
}

/// The id columns, if their names are a known pair or a numbered one such as `node_1` and `node_2`.
pub fn known_ends(names: &[&[u8]]) -> Option<[usize; 2]> {
    let words: Vec<String> = names.iter().take(64).map(|name| word(name)).collect();
    let position = |wanted: &str| words.iter().position(|word| word == wanted);
    let known = ["", "id", "node", "nodeid", "name"].iter().find_map(|suffix| {
        END_WORDS.iter().find_map(|[from, to]| {
            Some([position(&format!("{from}{suffix}"))?, position(&format!("{to}{suffix}"))?])
        })
    });
    known.or_else(|| {
        words.iter().enumerate().find_map(|(first, word)| {
            let (stem, second) = numbered_stem(names[first], word)?;
            Some([first, position(&format!("{stem}{second}"))?])
        })
    })
}

/// The stem of a name such as `protein1` or `gene_a`, and what its partner would end in.
fn numbered_stem<'a>(name: &[u8], word: &'a str) -> Option<(&'a str, char)> {
    let lettered = matches!(name, [.., b'_' | b' ' | b'.', b'a' | b'A'] | [.., b'a'..=b'z', b'A']);
    let split = word
        .strip_suffix('1')
        .map(|stem| (stem, '2'))
        .or_else(|| word.strip_suffix('a').filter(|_| lettered).map(|stem| (stem, 'b')));
    split.filter(|(stem, _)| stem.len() >= 4 && stem.bytes().all(|byte| byte.is_ascii_alphabetic()))
}
