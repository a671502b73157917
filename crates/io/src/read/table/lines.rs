//! Delimited text as a table.

use std::sync::Mutex;

use super::header::{Top, known_ends};
use super::number::{is_number, is_spreadsheet_error};
use super::records::{Dialect, Row, Rows, Separator};
use super::sample::Sample;
use super::{Body, Column, Kind, Passed, Table};
use crate::read::error::Fault;
use crate::read::folder::check_headers;
use crate::read::input::Input;
use crate::text::printable;

/// How a table's text is laid out.
pub struct Lines {
    pub dialect: Dialect,
    /// Whether a field may hold a line break.
    pub quoted: bool,
    /// The number of fields in a full row, and whether a longer row is left for the reader to judge.
    pub width: usize,
    pub allows_more: bool,
    pub header: Option<Vec<Vec<u8>>>,
    /// The header's line, or 0.
    pub header_line: u64,
    /// The number of rows above that are neither header nor data.
    pub titles: usize,
    /// The line and the text of each sampled row.
    pub(super) sampled: Vec<(u64, Vec<u8>)>,
    /// What stood above the data.
    pub(super) above: Passed,
}

/// What the first lines of a text have shown.
pub struct Heading {
    pub lines: Lines,
    columns: Vec<Column>,
    has_titles: bool,
    shown: String,
    data_offset: usize,
}

impl Heading {
    pub fn new(sample: &Sample, top: &Top, titles: Option<&[&[u8]]>, width: usize) -> Self {
        let (Top { header, data, .. }, dialect) = (*top, sample.dialect);
        let rows = Vec::from_iter(
            data.iter().filter(|row| header.is_none_or(|header| !row.fields().eq(header.fields()))),
        );
        let column = |column: usize| {
            let title = titles.and_then(|titles| titles.get(column).copied());
            Column::new(title, rows.iter().map(|row| row.field(column).to_vec()).collect())
        };
        let lines = Lines {
            dialect,
            quoted: dialect.quotes && dialect.separator != Separator::Blanks,
            width,
            allows_more: false,
            header: header.map(|header| header.fields().map(<[u8]>::to_vec).collect()),
            header_line: header.map_or(0, |row| row.line),
            titles: top.titles,
            sampled: rows.iter().map(|row| (row.line, row.text.to_vec())).collect(),
            above: Passed::default(),
        };
        Self {
            lines,
            columns: (0..width.max(titles.map_or(0, <[_]>::len))).map(column).collect(),
            has_titles: titles.is_some(),
            shown: sample.shown(),
            data_offset: data.first().or(header).map_or(0, |row| row.offset),
        }
    }

    pub(super) fn into_table(self, mut input: Input) -> Result<Table, Fault> {
        let Self { mut lines, columns, has_titles, shown, data_offset } = self;
        check_headers(&input.parts, &lines)?;
        let (text, mut above) = (input.take(data_offset), Passed::default());
        let mut rows = Rows::new(&text, lines.dialect);
        while let Some(row) = rows.next()? {
            above.comments += usize::from(row.comment);
            if row.comment && row.line > lines.header_line {
                above.doubt(row, &lines, &columns)?;
            }
        }
        lines.above = Passed { lines: rows.lines, ..above };
        Ok(Table { columns, has_titles, shown, body: Body::Text(Box::new(lines), Mutex::new(input)) })
    }
}

impl Lines {
    /// Calls `visit` with each row of data in a chunk, and notes the other lines.
    #[inline(always)]
    pub(super) fn for_each(
        &self,
        text: &[u8],
        columns: &[Column],
        passed: &mut Passed,
        mut visit: impl FnMut(&Row) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut rows = Rows::new(text, self.dialect);
        while let Some(row) = rows.next()? {
            if row.comment {
                passed.comments += 1;
                passed.doubt(row, self, columns)?;
            } else if self.is_header(row) {
                passed.headers += 1;
            } else if row.len() > self.width && !self.allows_more {
                return Err(self.too_long(row, "quote those that hold the separator"));
            } else {
                visit(row)?;
            }
        }
        passed.lines = rows.lines;
        Ok(())
    }

    #[inline(always)]
    pub fn is_header(&self, row: &Row) -> bool {
        self.header.as_ref().is_some_and(|header| row.fields().eq(header.iter().map(Vec::as_slice)))
    }

    pub fn too_long(&self, row: &Row, remedy: &str) -> Fault {
        let (found, expected, separator) = (row.len(), self.width, self.dialect.separator);
        row.fault(format_args!(
            "found {found} fields separated by {separator} where the first rows have {expected}; {remedy}"
        ))
    }
}

impl Passed {
    /// Notes a comment if it would do as a row. One that starts with a spreadsheet's error is a row.
    fn doubt(&mut self, row: &Row, lines: &Lines, columns: &[Column]) -> Result<(), Fault> {
        let cell = [b"#", row.field(0)].concat();
        if row.text.starts_with(&cell)
            && !cell.contains(&b' ')
            && is_spreadsheet_error(&cell)
            && row.len() == lines.width
        {
            return Err(row.fault(format_args!(
                "column 1: `{}` is a spreadsheet's error; mend or delete the row",
                printable(&cell)
            )));
        }
        let fits = |(field, column): (&[u8], &Column)| column.kind != Kind::Number || is_number(field);
        if let [mark, next, ..] = row.text.trim_ascii_start()
            && !next.is_ascii_whitespace()
            && row.len() == lines.width
            && row.fields().zip(columns).skip(1).all(fits)
            && known_ends(&row.to_vec()).is_none()
        {
            let message = "is this a comment or a row of data? Use --no-comments if such lines are data, and otherwise delete them";
            self.suspects[usize::from(*mark == b'%')].get_or_insert_with(|| row.fault(message));
            self.like_data += 1;
        }
        Ok(())
    }
}
