//! Files that give each node a label.

use std::path::Path;

use bstr::ByteSlice;
use eigencut_graph::Names;

use super::error::{Fault, ReadError};
use super::input::Input;
use super::table::header::{Top, column_names, find_column, index_columns, word};
use super::table::number::is_number;
use super::table::records::{Dialect, Row, Rows, Separator};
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
    let mut find = finder(names);
    Input::open(path)
        .and_then(|input| read_rows(input, Some(names), |name| Ok(find(name))))
        .map_err(|fault| fault.in_file(&super::display_name(path)))
}

/// The same without a graph. The nodes are those that the file names.
pub fn read_labels_alone(path: &Path) -> Result<(Names, LabelFile), ReadError> {
    let read = || {
        let mut nodes = Vocabulary::default();
        let file = read_rows(Input::open(path)?, None, |name| Ok(Some(nodes.insert(name)? as usize)))?;
        let ((names, places), mut of_node) = (Vocabulary::merge(&[nodes])?, Vec::new());
        of_node.resize(names.len(), None);
        places[0].iter().zip(file.of_node).for_each(|(&place, label)| of_node[place as usize] = label);
        Ok((names, LabelFile { of_node, ..file }))
    };
    read().map_err(|fault: Fault| fault.in_file(&super::display_name(path)))
}

/// A table as text, whatever it was stored as.
pub fn as_text(mut input: Input) -> Result<Input, Fault> {
    #[cfg(feature = "arrow")]
    if let Some(format @ (crate::Format::Parquet | crate::Format::Arrow)) =
        crate::Format::of_content(input.peek(1 << 12)?)
    {
        let text = super::arrow::Table::open(input, format)?.as_text(usize::MAX)?;
        input = Input::stream(Box::new(std::io::Cursor::new(text)))?;
    }
    input.check_text()?;
    Ok(input)
}

/// Finds the nodes that rows name. They mostly come in order, so the next one is tried first.
pub fn finder(names: &Names) -> impl FnMut(&[u8]) -> Option<usize> {
    let mut next = 0;
    move |name| {
        let unquoted = || names.find(&name.strip_prefix(b"\"")?.strip_suffix(b"\"")?.replace("\"\"", "\""));
        let node = Some(next).filter(|&next| next < names.len() && *names.get(next) == *name);
        let node = node.or_else(|| names.find(name)).or_else(unquoted)?;
        next = node + 1;
        Some(node)
    }
}

struct Columns {
    dialect: Dialect,
    node: usize,
    label: usize,
    /// Unknown if there is no header.
    width: Option<usize>,
    first_line: u64,
}

fn columns(head: &[u8], names: Option<&Names>) -> Result<Columns, Fault> {
    let may_start_with = |mark: u8| names.is_some_and(|names| names.any_starts_with(mark));
    // Without a graph, the header of our own files shows that no line is a comment.
    let comments = !may_start_with(b'#')
        && !may_start_with(b'%')
        && (names.is_some() || !head.starts_with(b"node\tcluster\tconfidence"));
    let named =
        |names: &[Vec<u8>]| Some([find_column(names, &NODE_WORDS)?, find_column(names, &LABEL_WORDS)?]);
    let has_words = |row: &Row| named(&column_names(row, &[])).is_some();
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
        Some(names) => row.name(0, sample.dialect).ok().and_then(|name| names.find(name)).is_none(),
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
    let Top { header, data, .. } = Top::of(&sample, None, |row, _| has_words(row), is_header)?;
    let first_line = data.first().map_or(u64::MAX, |row| row.line);
    let Some(header) = header else {
        return Ok(Columns { dialect: sample.dialect, node: 0, label: 1, width: None, first_line });
    };
    let titles = column_names(header, data);
    let first = index_columns(&titles);
    let [node, label] = named(&titles).unwrap_or_else(|| {
        let label = find_column(&titles, &LABEL_WORDS).unwrap_or(first + 1);
        [if label == first { first + 1 } else { first }, label]
    });
    // In Gephi's tables, `Label` is the name to display.
    let repeats =
        |index: usize| data[..index].iter().any(|earlier| earlier.field(label) == data[index].field(label));
    if titles.len() > first + 2
        && titles.get(label).is_some_and(|title| word(title) == "label")
        && data.len() > 2
        && !(0..data.len()).any(repeats)
    {
        return Err(header.fault("no two rows share a label; name the column of the groups `cluster`"));
    }
    Ok(Columns { dialect: sample.dialect, node, label, width: Some(titles.len()), first_line })
}

/// `find` gives the node of a name. `names` are those of the graph, if there is one.
fn read_rows(
    input: Input,
    names: Option<&Names>,
    mut find: impl FnMut(&[u8]) -> Result<Option<usize>, Fault>,
) -> Result<LabelFile, Fault> {
    let mut input = as_text(input)?;
    let columns = columns(input.head()?, names)?;
    let mut of_node = vec![None; names.map_or(0, Names::len)];
    let (mut words, mut unknown_nodes, mut lines) = (Vocabulary::default(), 0, 0);
    while let Some(chunk) = input.next_chunk(4 << 20, columns.dialect.quotes)? {
        let mut rows = Rows::new(&chunk, columns.dialect);
        rows.lines = lines;
        while let Some(row) = rows.next()? {
            if row.comment || row.line < columns.first_line {
                continue;
            }
            let Some(node) = find(row.name(columns.node, columns.dialect)?)? else {
                unknown_nodes += 1;
                continue;
            };
            of_node.resize(of_node.len().max(node + 1), None);
            let Some(label) = label(row, &columns)? else { continue };
            let label = words.insert(label)?;
            if let Some(earlier) = of_node[node].replace(label).filter(|&earlier| earlier != label) {
                return Err(row.fault(format_args!(
                    "this node already has the label `{}`",
                    printable(words.get(earlier))
                )));
            }
        }
        lines = rows.lines;
    }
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

/// `None` for an empty cell.
fn label<'a>(row: &'a Row, columns: &Columns) -> Result<Option<&'a [u8]>, Fault> {
    let separator = columns.dialect.separator;
    let has_cell = matches!(separator, Separator::Byte(byte) if row.text.contains(&byte));
    let overflows = match columns.width {
        Some(width) => row.len() > width,
        None => row.len() > 3 || !row.fields().skip(2).all(is_number),
    };
    match row.field(columns.label) {
        _ if overflows => Err(row.fault(format_args!(
            "too many fields separated by {separator}; quote the label, or add a header"
        ))),
        [] if has_cell => Ok(None),
        [] => Err(row.fault(format_args!("expected a node and a label separated by {separator}"))),
        label => Ok(Some(label)),
    }
}
