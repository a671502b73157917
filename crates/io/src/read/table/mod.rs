//! One kind of table for delimited text, Parquet, Arrow and data frames.
//!
//! A [`Table`] has titled and typed columns, each with its first cells. Readers judge from those which column is what, and
//! then take the rows as [`Record`]s, without knowing where they were stored.

pub mod block;
mod column;
#[cfg(feature = "arrow")]
pub mod frame;
pub mod header;
pub mod lines;
pub mod number;
pub mod records;
pub mod sample;
mod scan;
#[cfg(feature = "arrow")]
mod values;

use std::fmt::Display;
use std::sync::Mutex;

pub use self::column::{Column, Kind, counts_up};
use self::lines::{Heading, Lines};
pub use self::scan::{Cell, Part, Passed, Record, Rows};
#[cfg(feature = "arrow")]
pub use self::values::{Batch, reals};
use super::error::Fault;
use super::input::Input;
use crate::Format;
use crate::attributes::Attribute;
use crate::text::{as_text, printable};

/// Edges and their attributes take no more columns than this, unless their titles say which hold the nodes.
pub const WIDEST: usize = 16;

pub struct Table {
    /// As they are stored. An index may come last.
    pub columns: Vec<Column>,
    pub has_titles: bool,
    /// The first rows, to show with a refusal.
    pub shown: String,
    body: Body,
}

enum Body {
    Text(Box<Lines>, Mutex<Input>),
    #[cfg(feature = "arrow")]
    Typed(frame::Frame),
}

impl Table {
    /// Text does not say where its data begins, so `judge` finds that in its first lines.
    pub fn open(
        mut input: Input,
        judge: impl FnOnce(&[u8]) -> Result<Heading, Fault>,
    ) -> Result<Self, Fault> {
        match input.format {
            #[cfg(feature = "arrow")]
            Some(format @ (Format::Parquet | Format::Arrow)) => {
                frame::Frame::open(input, format)?.into_table()
            }
            #[cfg(not(feature = "arrow"))]
            Some(Format::Parquet | Format::Arrow) => {
                Err(Fault::new("this format needs eigencut's feature `arrow`"))
            }
            _ => {
                input.check_text()?;
                judge(input.head()?)?.into_table(input)
            }
        }
    }

    /// The `frame`, with its first rows.
    #[cfg(feature = "arrow")]
    pub fn of_frame(frame: &frame::Frame) -> Result<Self, Fault> {
        frame.clone().into_table()
    }

    /// How the text is laid out, if it is text.
    pub fn lines(&self) -> Option<&Lines> {
        match &self.body {
            Body::Text(lines, _) => Some(lines),
            #[cfg(feature = "arrow")]
            Body::Typed(_) => None,
        }
    }

    pub fn titles(&self) -> Vec<&[u8]> {
        self.columns.iter().map(|column| &column.title[..]).collect()
    }

    /// The number of rows that the columns have cells of.
    pub fn sampled(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.len())
    }

    /// The columns as a data frame shows them, with the index first.
    pub fn in_order(&self) -> Vec<usize> {
        let mut order = Vec::from_iter(0..self.columns.len());
        order.sort_by_key(|&column| !self.columns[column].is_index);
        order
    }

    /// The same without an index that has no title.
    pub fn data_columns(&self) -> Vec<usize> {
        self.in_order().into_iter().filter(|&column| !self.columns[column].is_bare_index()).collect()
    }

    /// The column that the user has named, or given by its position from 1.
    pub fn chosen(&self, column: &str) -> Result<usize, Fault> {
        let (titles, width) = (self.titles(), self.columns.len());
        let position = column.parse::<usize>().ok().filter(|position| (1..=width).contains(position));
        let by_title = || titles.iter().position(|title| title.eq_ignore_ascii_case(column.as_bytes()));
        position.map(|position| position - 1).or_else(by_title).ok_or_else(|| {
            let titles = bstr::join(", ", titles.iter().filter(|title| !title.is_empty()));
            let [column, titles] = [column.as_bytes(), &titles].map(printable);
            Fault::new(format!("there is no column `{column}` among the {width} in the file ({titles})"))
        })
    }

    /// A column, for a message.
    pub fn label(&self, column: usize) -> String {
        match &self.columns[column].title[..] {
            [] => format!("column {}", column + 1),
            title => format!("column {} (`{}`)", column + 1, printable(title)),
        }
    }

    /// A column as an attribute that has no values yet.
    pub fn attribute(&self, column: usize) -> Attribute {
        let Column { title, declared, .. } = &self.columns[column];
        Attribute::empty(&if title.is_empty() { self.label(column) } else { as_text(title) }, *declared)
    }

    pub fn header_fault(&self, message: &str) -> Fault {
        match self.lines().filter(|lines| lines.header.is_some()) {
            Some(lines) => Fault::on(lines.header_line, message.into()),
            None => Fault::new(message),
        }
    }

    /// A fault that shows in one of the sampled rows.
    pub fn fault(&self, row: usize, message: impl Display) -> Fault {
        match self.lines().and_then(|lines| lines.sampled.get(row)) {
            Some((line, text)) => Fault::at(*line, text, message),
            None => Fault::new(message.to_string()),
        }
    }

    /// How these `contents` were stored, as phrases.
    pub fn describe(&self, contents: &str) -> Vec<String> {
        let (origin, titles, header) = match &self.body {
            Body::Text(lines, _) => {
                let header = lines.header.as_ref().map(|header| bstr::join(", ", header));
                (format!("{contents} separated by {}", lines.dialect.separator), lines.titles, header)
            }
            #[cfg(feature = "arrow")]
            Body::Typed(frame) => (
                format!("{contents} in {}", frame.origin),
                0,
                Some(bstr::join(", ", self.titles().into_iter().filter(|title| !title.is_empty()))),
            ),
        };
        let titles = (titles > 0).then(|| format!("title lines: {titles}"));
        [origin]
            .into_iter()
            .chain(titles)
            .chain(header.map(|header| format!("header `{}`", printable(&header))))
            .collect()
    }
}
