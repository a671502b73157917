//! Tables that describe the nodes of a graph.

use std::cmp::Reverse;
use std::path::Path;

use bstr::ByteSlice;
use eigencut_graph::Names;
use foldhash::HashSet;

use super::error::{Fault, ReadError};
use super::input::read_path;
use super::labels::{NODE_WORDS, finder};
use super::table::Table;
use super::table::header::{Top, column_titles, find_column, word};
use super::table::lines::Heading;
use super::table::number::is_number;
use super::table::records::{Dialect, Row, Separator};
use super::table::sample::Sample;
use crate::attributes;
use crate::text::printable;

/// The attributes of a graph's nodes.
#[derive(Clone, Debug)]
pub struct NodeFile {
    /// A row for each node.
    pub table: attributes::Table,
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
    read_path(path, false, |input| read(&Table::open(input, |head| judge(head, names))?, names))
}

fn judge(head: &[u8], names: &Names) -> Result<Heading, Fault> {
    let has_id = |row: &Row| find_column(&row.to_vec(), &NODE_WORDS).is_some();
    let dialect =
        Dialect { separator: Separator::Blanks, comments: !names.any_starts_with(b'#'), quotes: true };
    let sample = Sample::new(head, None, dialect, has_id);
    let top = Top::of(&sample, Some(true), |row, _| has_id(row), |row, _| !is_number(row.field(0)))?;
    let titles = top.header.map(|header| column_titles(header, top.data));
    Ok(Heading::new(&sample, &top, titles.as_deref(), titles.as_ref().map_or(0, Vec::len)))
}

pub fn read(table: &Table, names: &Names) -> Result<NodeFile, Fault> {
    if table.sampled() == 0 {
        return Err(Fault::new("the table needs a header and a row for each node"));
    }
    let (mut find, has_sides) = (finder(names, table), names.any_starts_with(b'R'));
    let mut find =
        |name: &[u8]| find(name).or_else(|| names.find(&[b"L", name].concat()).filter(|_| has_sides));
    let (titles, order, data) = (table.titles(), table.in_order(), table.data_columns());
    let called_id = find_column(&titles, &NODE_WORDS);
    let is_index = |column: usize| {
        table.columns[column].is_bare_index() || column == order[0] && word(titles[column]) == "index"
    };
    let first = data.iter().find(|&&column| !is_index(column));
    // An index that counts the rows names as many numbered nodes as the right column does, or more.
    let rank = |(place, &column): (usize, &usize)| {
        let found =
            HashSet::from_iter(table.columns[column].cells.iter().filter_map(|cell| find(cell))).len();
        let yields = is_index(column) && table.columns[column].counts_upward() && called_id.is_some();
        (
            if yields { found / 2 } else { found },
            called_id == Some(column),
            first == Some(&column),
            Reverse(place),
            found,
            column,
        )
    };
    let (.., found, ids) = order.iter().enumerate().map(rank).max().expect("a row has a column");
    let no_ids =
        || Fault::new(format!("no column holds ids of the graph, such as `{}`", printable(&names.get(0))));
    if found == 0 {
        return Err(no_ids());
    }
    if table.lines().is_some() && names.find(titles[ids]).is_some() && called_id.is_none() {
        return Err(table.header_fault("this names a node; add a header that says what the columns are"));
    }

    let others = Vec::from_iter(data.iter().copied().filter(|&column| column != ids && !is_index(column)));
    let mut columns = Vec::from_iter(others.iter().map(|&column| table.attribute(column)));
    // Spreadsheets separate by semicolons where the comma is the decimal mark.
    let has_commas = table.lines().is_some_and(|lines| lines.dialect.separator == Separator::Byte(b';'));
    let (mut is_listed, mut unknown_nodes) = (vec![false; names.len()], 0);
    table.for_each(&order, |record| {
        let Some(node) = find(record.name(ids)?) else {
            unknown_nodes += 1;
            return Ok(());
        };
        if std::mem::replace(&mut is_listed[node], true) {
            return Err(record.fault(ids, "this node already has a row"));
        }
        for (attribute, cell) in columns.iter_mut().zip(others.iter().map(|&column| record.text(column))) {
            let respelled = has_commas.then(|| cell.replace(",", ".")).filter(|number| is_number(number));
            attribute.push(node, respelled.map_or_else(|| cell.into(), Vec::into_boxed_slice));
        }
        Ok(())
    })?;
    let missing_nodes = is_listed.iter().filter(|&&is_listed| !is_listed).count();
    // Any column of numbers, such as ages, names some nodes by chance.
    let is_first = is_index(ids) || first == Some(&ids);
    if !is_first && called_id != Some(ids) && 2 * missing_nodes > names.len() {
        return Err(no_ids());
    }
    let table = attributes::Table::from_iter(columns).moved(|node| Some(node as u32));
    Ok(NodeFile { table, ids: printable(titles[ids]), missing_nodes, unknown_nodes })
}
