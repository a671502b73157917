//! Which columns of a table of points hold coordinates, names and attributes.

use bstr::ByteSlice;
use eigencut_graph::names::is_integer;

use crate::read::ReadOptions;
use crate::read::error::Fault;
use crate::read::table::header::word;
use crate::read::table::number::is_number;
use crate::read::table::{Column, Kind, Table, WIDEST};

pub const NAME_WORDS: [&str; 8] = ["name", "id", "node", "point", "row", "rowname", "index", "sample"];

pub struct Roles {
    pub coordinates: Vec<usize>,
    /// All the others. The first `candidates` could name the rows, and the first of those whose cells all differ does.
    pub others: Vec<usize>,
    pub candidates: usize,
}

impl Roles {
    pub fn of(table: &Table, options: &ReadOptions) -> Result<Self, Fault> {
        let (columns, order) = (&table.columns, table.in_order());
        let data = table.data_columns();
        // A word that was counted is no name, even if it is `name`.
        let is_counted = |column: usize| {
            data.len() > WIDEST
                && column != data[0]
                && columns[column].values().contains(&b"0"[..])
                && !columns[column].has_no_repeats()
        };
        let is_id = |column: usize| is_called_name(&columns[column]) || ends_in_id(&columns[column].title);
        let is_id = |column: usize| data.len() > 1 && is_id(column) && !is_counted(column);
        let is_coordinate = |&column: &usize| {
            holds_measurements(&columns[column]) && !columns[column].is_index && !is_id(column)
        };
        let mut coordinates =
            options.columns.iter().map(|column| table.chosen(column)).collect::<Result<Vec<_>, _>>()?;
        if coordinates.is_empty() {
            coordinates.extend(order.iter().copied().filter(is_coordinate));
            if !table.has_titles && columns.len() > 1 && table.sampled() >= 8 && columns[0].counts_upward() {
                return Err(table.fault(0, "does column 1 number the rows, or is it a coordinate? Add a header that calls it `id`, or list the coordinates with --columns"));
            }
        }
        if coordinates.is_empty() {
            return Err(Fault::new(
                "no column holds numbers that could be coordinates; if some do, list them with --columns",
            )
            .and(&table.shown));
        }
        let rank = |column: usize| match &columns[column] {
            own if own.is_index && !own.is_bare_index() && own.has_no_repeats() => 0,
            own if matches!(own.kind, Kind::Text | Kind::Time)
                && own.has_no_repeats()
                && (own.is_index || column == data[0]) =>
            {
                1
            }
            own if is_id(column) && is_called_name(own) => 2,
            own if own.kind == Kind::Text && own.has_no_repeats() => 3,
            _ if is_id(column) => 4,
            own if own.is_bare_index() => 5,
            _ => usize::MAX,
        };
        let mut is_other = vec![true; columns.len()];
        coordinates.iter().for_each(|&column| is_other[column] = false);
        let mut others = Vec::from_iter(order.into_iter().filter(|&column| is_other[column]));
        others.sort_by_key(|&column| rank(column));
        Ok(Self {
            coordinates,
            candidates: others.partition_point(|&column| rank(column) < usize::MAX),
            others,
        })
    }
}

/// `user_id`, `user id` or `UserID`, and not `grid`.
fn ends_in_id(title: &[u8]) -> bool {
    matches!(
        title,
        [.., b'_' | b' ' | b'.' | b'-', b'i' | b'I', b'd' | b'D'] | [.., b'a'..=b'z', b'I', b'd' | b'D']
    )
}

pub fn is_called_name(column: &Column) -> bool {
    NAME_WORDS.contains(&&*word(&column.title))
}

/// Numbers count even with units, in printed lists, or among many copies of a word such as `n.d.`, so that they are reported and not
/// passed over. A column that is empty does not.
fn holds_measurements(column: &Column) -> bool {
    let has_unit = |cell: &&Vec<u8>| {
        let number =
            cell.trim_end_with(|mark| !mark.is_ascii_digit()).trim_start_with(|mark| "$€£¥ ".contains(mark));
        let unit = cell.rsplit_str(number).next().unwrap_or_default();
        // `3A` and `2.jpg` are codes.
        let is_code = is_integer(number)
            && unit.first().is_some_and(|&first| first.is_ascii_alphabetic() || first == b'.');
        let is_list = matches!(cell[..], [b'[', b'-' | b' ' | b'0'..=b'9', ..]) && cell.contains(&b'.');
        is_list || is_number(number) && unit.trim().chars().count() <= 4 && !is_code
    };
    match column.kind {
        Kind::Number => !column.all(<[u8]>::is_empty) || column.cells.is_empty(),
        Kind::Numbers(_) => true,
        Kind::Text => {
            2 * column.cells.iter().filter(has_unit).count() > column.cells.len()
                || 3 * column.values().iter().filter(|cell| is_number(cell)).count()
                    > 2 * column.values().len()
        }
        Kind::Time | Kind::Nested => false,
    }
}
