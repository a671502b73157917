//! A column's title and type, and what its first cells show.

use std::sync::OnceLock;

use eigencut_graph::names::{is_integer, plain_number};
use foldhash::HashSet;

use super::header::word;
use super::number::{Decimal, is_missing, is_number, truth};
use crate::attributes::Type;

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "arrow"), expect(dead_code))]
pub enum Kind {
    /// True and false are 1 and 0.
    Number,
    /// Lists of this many numbers.
    Numbers(usize),
    Time,
    Text,
    /// Other lists, and records.
    Nested,
}

pub struct Column {
    pub title: Vec<u8>,
    pub kind: Kind,
    /// The type that it is stored as, if any, and whether that has single precision.
    pub declared: Option<Type>,
    pub is_single: bool,
    /// Whether it labels the rows of a data frame.
    pub is_index: bool,
    /// The first cells, as they would be spelled as names. Missing ones are empty.
    pub cells: Vec<Vec<u8>>,
    values: OnceLock<HashSet<Vec<u8>>>,
}

impl Column {
    /// A column of text, whose kind is that of most of its cells. Under a header, pandas and R leave their index without a title.
    pub fn new(title: Option<&[u8]>, cells: Vec<Vec<u8>>) -> Self {
        let filled = || cells.iter().filter(|cell| !is_missing(cell));
        let words = filled().filter(|cell| !is_number(cell) && truth(cell).is_none()).count();
        let kind = match 2 * words > filled().count() {
            false => Kind::Number,
            true if filled().all(|cell| is_written_time(cell)) => Kind::Time,
            true => Kind::Text,
        };
        let is_index = title.is_some_and(is_untitled);
        let title = title.unwrap_or_default().to_vec();
        Self { title, kind, declared: None, is_single: false, is_index, cells, values: OnceLock::new() }
    }

    pub fn is_bare_index(&self) -> bool {
        self.is_index && is_untitled(&self.title)
    }

    /// How many numbers a cell holds, if it holds any.
    pub fn width(&self) -> usize {
        if let Kind::Numbers(len) = self.kind { len } else { 1 }
    }

    /// The distinct cells that are not empty.
    pub fn values(&self) -> &HashSet<Vec<u8>> {
        self.values.get_or_init(|| self.cells.iter().filter(|cell| !cell.is_empty()).cloned().collect())
    }

    pub fn all(&self, test: impl Fn(&[u8]) -> bool) -> bool {
        self.cells.iter().all(|cell| test(cell))
    }

    pub fn is_integer(&self) -> bool {
        self.all(is_integer)
    }

    pub fn is_number(&self) -> bool {
        self.all(is_number)
    }

    pub fn has_no_repeats(&self) -> bool {
        self.values().len() == self.cells.len()
    }

    pub fn counts_upward(&self) -> bool {
        counts_up(self.cells.iter().map(Vec::as_slice)).is_some()
    }

    /// Whether it holds measurements: numbers, of which over a quarter are not whole.
    pub fn has_fractions(&self) -> bool {
        let is_fraction = |cell: &&Vec<u8>| {
            Decimal::Point
                .parse(cell)
                .or(Decimal::Comma.parse(cell))
                .is_some_and(|number| number.fract().abs() > 0.0)
        };
        self.all(|cell| cell.is_empty() || is_number(cell))
            && 4 * self.cells.iter().filter(is_fraction).count() > self.cells.len()
    }

    /// Whether few rows have the same value in both, so that as nodes they would make few self-loops.
    pub fn differs_from(&self, other: &Self) -> bool {
        50 * self.cells.iter().zip(&other.cells).filter(|(a, b)| a == b).count() <= self.cells.len()
    }

    /// The kind of time that all of it holds, if any. Times are neither nodes nor weights.
    pub fn times(&self) -> Option<&'static str> {
        let all = |test: &dyn Fn(f64) -> bool| self.all(|cell| Decimal::Point.parse(cell).is_some_and(test));
        let is_year = |number: f64| number.fract() == 0.0 && (1800.0..=2100.0).contains(&number);
        let is_month =
            |number: f64| is_year((number / 100.0).floor()) && (1.0..=12.0).contains(&(number % 100.0));
        let is_day =
            |number: f64| is_month((number / 100.0).floor()) && (1.0..=31.0).contains(&(number % 100.0));
        // From seconds to nanoseconds.
        let is_unix =
            |number: f64| [1.0, 1e3, 1e6, 1e9].iter().any(|unit| (6e8..2.2e9).contains(&(number / unit)));
        // One or two small numbers could be anything.
        let is_telling = self.cells.len() >= 3;
        let kinds = [
            ("Unix times", all(&is_unix)),
            ("years", is_telling && all(&is_year)),
            ("dates", self.kind == Kind::Time || all(&is_day) || is_telling && all(&is_month)),
            ("dates", all(&|number| is_day((number / 1e6).floor()))),
        ];
        kinds.into_iter().find(|kind| kind.1 && !self.cells.is_empty()).map(|kind| kind.0)
    }
}

/// pandas makes up a title for an index that it has read or stored.
fn is_untitled(title: &[u8]) -> bool {
    title.is_empty() || word(title).starts_with("unnamed") || title.starts_with(b"__index_level_")
}

/// 2024-01-31, 31.01.2024 or 1/31/2024, perhaps with a time of day, or a time of day alone.
fn is_written_time(cell: &[u8]) -> bool {
    let first = cell.split(|byte| b" T".contains(byte)).next().unwrap_or_default();
    b"-/.:".iter().any(|mark| {
        let parts = Vec::from_iter(first.split(|byte| byte == mark));
        let lengths = Vec::from_iter(parts.iter().map(|part| part.len()));
        parts.concat().iter().all(u8::is_ascii_digit)
            && matches!(lengths[..], [4, 1..=2, 1..=2] | [1..=2, 1..=2, 2 | 4])
    })
}

/// The number that these cells count up from, if they do.
pub fn counts_up<'a>(cells: impl Iterator<Item = &'a [u8]>) -> Option<u32> {
    let all: Vec<u32> = cells.map(plain_number).collect::<Option<_>>()?;
    (all.len() > 1 && all.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]))).then(|| all[0])
}
