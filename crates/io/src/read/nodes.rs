//! Tables that describe the nodes of a graph.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::io::Read;
use std::path::Path;

use bstr::ByteSlice;
use eigencut_graph::Names;

use super::error::{Fault, ReadError};
use super::input::Input;
use super::labels::{NODE_WORDS, as_text, finder};
use super::table::header::{Top, column_names, find_column, index_columns};
use super::table::number::is_number;
use super::table::records::{Dialect, Row, Rows, Separator};
use super::table::sample::Sample;
use crate::attributes::Table;
use crate::text;
use crate::text::printable;

/// The attributes of a graph's nodes.
#[derive(Clone, Debug)]
pub struct NodeFile {
    /// A row for each node.
    pub table: Table,
    /// The title of the column that held the ids.
    pub ids: String,
    /// The number of nodes that the file has no row for.
    pub missing_nodes: usize,
    /// The number of rows about nodes that the graph does not have.
    pub unknown_nodes: usize,
}

/// Reads a table with a header. Its column of ids is the one that names most of the nodes. In a two-mode graph, an id without
/// `L` or `R` is a row's.
pub fn read_nodes(path: &Path, names: &Names) -> Result<NodeFile, ReadError> {
    Input::open(path)
        .and_then(|input| parse(input, names))
        .map_err(|fault| fault.in_file(&super::display_name(path)))
}

/// As [`read_nodes`], from a stream that has this `name` in messages.
pub fn read_nodes_from(
    stream: impl Read + Send + 'static,
    name: &str,
    names: &Names,
) -> Result<NodeFile, ReadError> {
    Input::stream(Box::new(stream)).and_then(|input| parse(input, names)).map_err(|fault| fault.in_file(name))
}

fn parse(input: Input, names: &Names) -> Result<NodeFile, Fault> {
    let (mut input, mut find) = (as_text(input)?, finder(names));
    let mut find = |name: &[u8]| {
        find(name).or_else(|| names.find(&[b"L", name].concat()).filter(|_| names.any_starts_with(b'R')))
    };
    let (head, has_id) =
        (input.head()?, |row: &Row| find_column(&column_names(row, &[]), &NODE_WORDS).is_some());
    let dialect =
        Dialect { separator: Separator::Blanks, comments: !names.any_starts_with(b'#'), quotes: true };
    let sample = Sample::new(head, None, dialect, has_id);
    let Top { header, data, .. } = Top::of(&sample, Some(true), |row, _| has_id(row), |_, _| true)?;
    let header = header
        .filter(|_| !data.is_empty())
        .ok_or_else(|| Fault::new("the table needs a header and a row for each node"))?;
    let (titles, dialect, first_line) = (column_names(header, data), sample.dialect, data[0].line);

    let mut matches = |column: usize| {
        HashSet::<usize>::from_iter(data.iter().filter_map(|row| find(row.field(column)))).len()
    };
    let is_index = |column: usize| column < index_columns(&titles);
    let rank = |column: usize| {
        (
            matches(column),
            !is_index(column),
            find_column(&titles, &NODE_WORDS) == Some(column),
            Reverse(column),
        )
    };
    let (found, .., Reverse(ids)) = (0..titles.len()).map(rank).max().expect("a header has a field");
    let no_ids =
        || Fault::new(format!("no column holds ids of the graph, such as `{}`", printable(&names.get(0))));
    if found == 0 {
        return Err(no_ids());
    }
    if names.find(header.field(ids)).is_some() && !has_id(header) {
        return Err(header.fault("this names a node; add a header that says what the columns are"));
    }
    let title = printable(header.field(ids));
    let columns = titles.iter().enumerate().filter(|&(column, _)| column != ids && !is_index(column));
    let columns = Vec::from_iter(columns.map(|(column, title)| (column, text::as_text(title))));

    let (mut table, mut is_listed, mut unknown_nodes, mut lines) =
        (Table::default(), vec![false; names.len()], 0, 0);
    while let Some(chunk) = input.next_chunk(4 << 20, true)? {
        let mut rows = Rows::new(&chunk, dialect);
        rows.lines = lines;
        while let Some(row) = rows.next()? {
            if row.comment || row.line < first_line {
                continue;
            }
            if row.len() > titles.len() {
                return Err(row.fault(format_args!(
                    "too many fields separated by {}; quote those that hold it",
                    dialect.separator
                )));
            }
            let Some(node) = find(row.name(ids, dialect)?) else {
                unknown_nodes += 1;
                continue;
            };
            if std::mem::replace(&mut is_listed[node], true) {
                return Err(row.fault("this node already has a row"));
            }
            let filled = columns.iter().filter(|(column, _)| !row.field(*column).is_empty());
            filled.for_each(|(column, title)| {
                table.set(node, title, None, &with_point(row.field(*column), dialect))
            });
        }
        lines = rows.lines;
    }
    let missing_nodes = is_listed.iter().filter(|&&is_listed| !is_listed).count();
    // Any column of numbers, such as ages, names some nodes by chance.
    if ids > index_columns(&titles)
        && find_column(&titles, &NODE_WORDS) != Some(ids)
        && 2 * missing_nodes > names.len()
    {
        return Err(no_ids());
    }
    Ok(NodeFile { table: table.moved(|node| Some(node as u32)), ids: title, missing_nodes, unknown_nodes })
}

/// Spreadsheets separate by semicolons where the comma is the decimal mark.
fn with_point(field: &[u8], dialect: Dialect) -> Cow<'_, [u8]> {
    let respelled = (dialect.separator == Separator::Byte(b';')).then(|| field.replace(",", "."));
    respelled.filter(|number| is_number(number)).map_or(Cow::Borrowed(field), Cow::Owned)
}
