//! Files that give each node a label.

use std::path::Path;

use bstr::ByteSlice;
use eigencut_graph::Names;

use super::error::{Fault, ReadError};
use super::input::{Input, read_path};
use super::table::Table;
use super::table::header::{Top, column_titles, find_column, word};
use super::table::lines::{Heading, Lines};
use super::table::number::is_number;
use super::table::records::{Dialect, Row, Separator};
use super::table::sample::Sample;
use super::vocabulary::Vocabulary;
use crate::text::printable;

pub const NODE_WORDS: [&str; 7] = ["node", "nodeid", "id", "vertex", "name", "nodename", "user"];
const LABEL_WORDS: [&str; 11] = [
    "cluster",
    "community",
    "modularityclass",
    "partition",
    "block",
    "group",
    "class",
    "truth",
    "membership",
    "target",
    "label",
];

/// The labels of a graph's nodes.
#[derive(Clone, Debug)]
pub struct LabelFile {
    /// For each node, the index of its label in `labels`, or `None` if the file gives it none.
    pub of_node: Vec<Option<u32>>,
    /// The distinct labels of the graph's nodes, in the same order as names.
    pub labels: Names,
    /// The number of rows about nodes that the graph does not have.
    pub unknown_nodes: usize,
}

/// Reads `node label` rows, with or without a header, for the graph whose nodes have these names.
pub fn read_labels(path: &Path, names: &Names) -> Result<LabelFile, ReadError> {
    read_path(path, false, |input| {
        let table = open(input, Some(names))?;
        let mut find = finder(names, &table);
        read_rows(&table, Some(names), |name| Ok(find(name)))
    })
}

/// The same without a graph. The nodes are those that the file names.
pub fn read_labels_alone(path: &Path) -> Result<(Names, LabelFile), ReadError> {
    read_path(path, false, |input| {
        let mut nodes = Vocabulary::default();
        let file = read_rows(&open(input, None)?, None, |name| Ok(Some(nodes.insert(name)? as usize)))?;
        let ((names, places), mut of_node) = (Vocabulary::merge(&[nodes])?, Vec::new());
        of_node.resize(names.len(), None);
        places[0].iter().zip(file.of_node).for_each(|(&place, label)| of_node[place as usize] = label);
        Ok((names, LabelFile { of_node, ..file }))
    })
}

/// Finds the nodes that rows name. They mostly come in order, so the next one is tried first.
pub fn finder<'a>(names: &'a Names, table: &Table) -> impl FnMut(&[u8]) -> Option<usize> + use<'a> {
    let (mut next, keeps_quotes) = (0, table.lines().is_some_and(|lines| !lines.dialect.quotes));
    move |name| {
        let unquoted = || {
            names.find(
                &name
                    .strip_prefix(b"\"")
                    .filter(|_| keeps_quotes)?
                    .strip_suffix(b"\"")?
                    .replace("\"\"", "\""),
            )
        };
        let node = Some(next).filter(|&next| next < names.len() && *names.get(next) == *name);
        let node = node.or_else(|| names.find(name)).or_else(unquoted)?;
        next = node + 1;
        Some(node)
    }
}

fn open(input: Input, names: Option<&Names>) -> Result<Table, Fault> {
    Table::open(input, |head| judge(head, names))
}

fn named(titles: &[&[u8]]) -> Option<[usize; 2]> {
    Some([find_column(titles, &NODE_WORDS)?, find_column(titles, &LABEL_WORDS)?])
}

fn judge(head: &[u8], names: Option<&Names>) -> Result<Heading, Fault> {
    let may_start_with = |mark: u8| names.is_some_and(|names| names.any_starts_with(mark));
    // Without a graph, the header of our own files shows that no line is a comment.
    let comments = !may_start_with(b'#')
        && !may_start_with(b'%')
        && (names.is_some() || !head.starts_with(b"node\tcluster\tconfidence"));
    let has_words = |row: &Row| named(&row.to_vec()).is_some();
    let mut sample =
        Sample::new(head, None, Dialect { separator: Separator::Blanks, comments, quotes: true }, has_words);
    // Where names have quotes of their own, a field may be a name as it stands or a quoted one.
    if sample.dialect.separator == Separator::Byte(b'\t') && may_start_with(b'"') {
        sample = Sample::new(
            head,
            Some(Separator::Byte(b'\t')),
            Dialect { quotes: false, ..sample.dialect },
            has_words,
        );
    }
    let is_stranger = |row: &Row, below: &[Row]| match names {
        Some(names) => row.name(0).ok().and_then(|name| names.find(name)).is_none(),
        None => (0..2).any(|column| {
            !is_number(row.field(column)) && below.iter().all(|other| is_number(other.field(column)))
        }),
    };
    let is_header = |row: &Row, below: &[Row]| {
        !is_number(row.field(0))
            && is_stranger(row, below)
            && below
                .iter()
                .all(|other| other.field(1) != row.field(1) || row.len() > 2 || other.text == row.text)
    };
    let top = Top::of(&sample, None, |row, _| has_words(row), is_header)?;
    let titles = top.header.map(|header| column_titles(header, top.data));
    let mut heading = Heading::new(&sample, &top, titles.as_deref(), titles.as_ref().map_or(2, Vec::len));
    heading.lines.allows_more = true;
    Ok(heading)
}

/// The columns of the nodes and of the labels. A data frame's index holds the nodes if there is only one other column.
fn columns(table: &Table) -> Result<[usize; 2], Fault> {
    let (titles, data) = (table.titles(), table.data_columns());
    let mut free = if data.len() < 2 { table.in_order() } else { data.clone() };
    if free.len() > 2 && word(titles[free[0]]) == "index" {
        free.remove(0);
    }
    let &[first, second, ..] = &free[..] else {
        return Err(Fault::new("the table needs a column of nodes and one of labels"));
    };
    let label = find_column(&titles, &LABEL_WORDS).unwrap_or(second);
    let index = table.columns.iter().position(|column| column.is_bare_index());
    let is_names = table.columns[second].has_no_repeats() && !table.columns[second].has_fractions();
    let other = if label == first { index.filter(|_| !is_names).unwrap_or(second) } else { first };
    let [node, label] = named(&titles).unwrap_or([other, label]);
    // In Gephi's tables, `Label` is the name to display.
    if free.len() > 2
        && word(titles[label]) == "label"
        && table.sampled() > 2
        && table.columns[label].has_no_repeats()
    {
        return Err(table.header_fault("no two rows share a label; name the column of the groups `cluster`"));
    }
    Ok([node, label])
}

/// `find` gives the node of a name. `names` are those of the graph, if there is one.
fn read_rows(
    table: &Table,
    names: Option<&Names>,
    mut find: impl FnMut(&[u8]) -> Result<Option<usize>, Fault>,
) -> Result<LabelFile, Fault> {
    let ([ids, groups], mut of_node) = (columns(table)?, vec![None; names.map_or(0, Names::len)]);
    let (mut words, mut unknown_nodes) = (Vocabulary::default(), 0);
    table.for_each(&[ids, groups], |record| {
        let Some(node) = find(record.name(ids)?)? else {
            unknown_nodes += 1;
            return Ok(());
        };
        of_node.resize(of_node.len().max(node + 1), None);
        record.line().zip(table.lines()).map_or(Ok(()), |(row, lines)| check_width(row, lines, groups))?;
        let label = Some(record.text(groups))
            .filter(|label| !label.is_empty())
            .map(|label| words.insert(label))
            .transpose()?;
        match label.and_then(|label| of_node[node].replace(label).filter(|&earlier| earlier != label)) {
            Some(earlier) => Err(record.fault(
                groups,
                format_args!("this node already has the label `{}`", printable(words.get(earlier))),
            )),
            None => Ok(()),
        }
    })?;
    if words.len() == 0 {
        let Some(names) = names else { return Err(Fault::new("the file has no rows of `node label`")) };
        let example =
            names.iter().next().map_or_else(String::new, |name| format!(", such as `{}`", printable(&name)));
        return Err(Fault::new(format!(
            "no row gives a label to a node of the graph{example}; rows are `node label`, with ids spelled as in the graph"
        )));
    }
    let (labels, positions) = Vocabulary::merge(&[words])?;
    of_node.iter_mut().flatten().for_each(|label| *label = positions[0][*label as usize]);
    Ok(LabelFile { of_node, labels, unknown_nodes })
}

/// The cell of the `label` may be empty, but it must be there.
fn check_width(row: &Row, lines: &Lines, label: usize) -> Result<(), Fault> {
    let separator = lines.dialect.separator;
    let has_cell = || matches!(separator, Separator::Byte(byte) if row.text.contains(&byte));
    let overflows = match lines.header {
        Some(_) => row.len() > lines.width,
        None => row.len() > 3 || !row.fields().skip(2).all(is_number),
    };
    if overflows {
        Err(row.fault(format_args!(
            "too many fields separated by {separator}; quote the label, or add a header"
        )))
    } else if row.field(label).is_empty() && !has_cell() {
        Err(row.fault(format_args!("expected a node and a label separated by {separator}")))
    } else {
        Ok(())
    }
}
