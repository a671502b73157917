//! Files that give each node a label.

use std::path::Path;

use bstr::ByteSlice;

use super::error::{Fault, ReadError, printable};
use super::input::Input;
use super::table::header::{Top, column_names, find_column, index_columns, word};
use super::table::number::is_number;
use super::table::records::{Dialect, Row, Rows, Separator};
use super::table::sample::Sample;
use super::vocabulary::Vocabulary;
use eigencut_graph::Names;

const NODE_WORDS: [&str; 7] = ["node", "nodeid", "id", "vertex", "name", "nodename", "user"];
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
    Input::open(path)
        .and_then(|input| parse(input, names))
        .map_err(|fault| fault.in_file(&super::display_name(path)))
}

struct Columns {
    dialect: Dialect,
    node: usize,
    label: usize,
    /// Unknown if there is no header.
    width: Option<usize>,
    first_line: u64,
}

fn columns(head: &[u8], names: &Names) -> Result<Columns, Fault> {
    let comments = !names.any_starts_with(b'#') && !names.any_starts_with(b'%');
    let named =
        |names: &[Vec<u8>]| Some([find_column(names, &NODE_WORDS)?, find_column(names, &LABEL_WORDS)?]);
    let has_words = |row: &Row| named(&column_names(row, &[])).is_some();
    let mut sample =
        Sample::new(head, None, Dialect { separator: Separator::Blanks, comments, quotes: true }, has_words);
    // Where names have quotes of their own, a field may be a name as it stands or a quoted one.
    if sample.dialect.separator == Separator::Byte(b'\t') && names.any_starts_with(b'"') {
        sample = Sample::new(
            head,
            Some(Separator::Byte(b'\t')),
            Dialect { quotes: false, ..sample.dialect },
            has_words,
        );
    }
    let is_stranger = |row: &Row| {
        !is_number(row.field(0))
            && row.name(0, sample.dialect).ok().and_then(|name| names.find(name)).is_none()
    };
    let is_header = |row: &Row, below: &[Row]| {
        is_stranger(row)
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

fn parse(mut input: Input, names: &Names) -> Result<LabelFile, Fault> {
    #[cfg(feature = "arrow")]
    if let Some(format @ (crate::Format::Parquet | crate::Format::Arrow)) =
        crate::Format::of_content(input.peek(1 << 12)?)
    {
        let text = super::arrow::Table::open(input, format)?.as_text(usize::MAX)?;
        input = Input::stream(Box::new(std::io::Cursor::new(text)))?;
    }
    input.check_text()?;
    let columns = columns(input.head()?, names)?;
    let mut of_node = vec![None; names.len()];
    let (mut words, mut unknown_nodes, mut lines) = (Vocabulary::default(), 0, 0);
    while let Some(chunk) = input.next_chunk(4 << 20, columns.dialect.quotes)? {
        let mut rows = Rows::new(&chunk, columns.dialect);
        rows.lines = lines;
        while let Some(row) = rows.next()? {
            if row.comment || row.line < columns.first_line {
                continue;
            }
            let name = row.name(columns.node, columns.dialect)?;
            let unquoted =
                || names.find(&name.strip_prefix(b"\"")?.strip_suffix(b"\"")?.replace("\"\"", "\""));
            let Some(node) = names.find(name).or_else(unquoted) else {
                unknown_nodes += 1;
                continue;
            };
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
