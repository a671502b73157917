//! Lines of a node and its neighbours: adjacency lists, and Cytoscape's SIF, which has a relation between them.

use bstr::ByteSlice;
use eigencut_graph::names::{check_name, is_integer};
use eigencut_runtime::Context;
use foldhash::HashSet;

use super::declared::EdgeBuffer;
use super::error::Fault;
use super::input::Input;
use super::numbering::rename;
use super::table::records::{Dialect, Row, Rows, Separator};
use super::table::sample::Sample;
use super::vocabulary::Vocabulary;
use super::{Loaded, ReadOptions};
use crate::text::printable;

/// In order of preference.
const SEPARATORS: [Separator; 4] =
    [Separator::Byte(b'\t'), Separator::Blanks, Separator::Byte(b';'), Separator::Byte(b',')];

/// A colon may follow the node. Between blanks, `#` starts a comment anywhere, as in NetworkX.
pub fn read_lists(mut input: Input, options: &ReadOptions, context: &Context) -> Result<Loaded, Fault> {
    let head = input.head()?;
    let split =
        |separator| Sample::split(head, Dialect { separator, comments: !options.no_comments, quotes: true });
    // Among numbers a tab is just a blank.
    let has_words = split(Separator::Blanks).mostly(|row| !row.fields().all(is_integer));
    let candidates = options
        .separator
        .map_or(SEPARATORS[usize::from(!has_words)..].to_vec(), |given| vec![given])
        .into_iter()
        .rev()
        .map(split);
    let Sample { dialect, rows, .. } =
        candidates.max_by(|a, b| fit(a).total_cmp(&fit(b))).expect("there are some");
    let is_numeric = |row: &Row| row.fields().skip(1).all(is_integer);
    let has_blanks = matches!(dialect.separator, Separator::Blanks | Separator::Byte(b'\t'));
    let heads_numbers = || rows.len() > 2 && !is_numeric(&rows[0]) && rows[1..].iter().all(is_numeric);
    let has_header = options.header.unwrap_or(!has_blanks && heads_numbers());
    let cuts = has_blanks && dialect.comments && !has_marks_in_names(head)?;
    let has_numbers = rows.iter().all(|row| is_integer(row.field(0)));
    let has_colons = rows
        .iter()
        .skip(has_header.into())
        .all(|row| row.field(0).ends_with(b":") || row.field(0).contains_str(": "));
    read(input, dialect, has_header, "adjacency list", options, context, |row, names| {
        match row.field(0).split_once_str(":").filter(|_| has_colons) {
            Some((node, first)) => names.extend([node, first.trim()]),
            None => names.push(row.field(0)),
        }
        // Numbered nodes have no commas in their names.
        names.extend(row.fields().skip(1).flat_map(|field| field.split(|&byte| has_numbers && byte == b',')));
        if let Some((at, (kept, _))) = names
            .iter()
            .enumerate()
            .find_map(|(at, name)| Some((at, name.split_once_str("#").filter(|_| cuts)?)))
        {
            names.splice(at.., [kept]);
        }
        Ok(())
    })
}

/// Whether a word with `#` in it occurs twice, as a name such as `C#` does that NetworkX has written as it is.
fn has_marks_in_names(head: &[u8]) -> Result<bool, Fault> {
    let is_marked = |word: &&[u8]| word.contains(&b'#') && word.iter().any(u8::is_ascii_alphanumeric);
    let mut seen = HashSet::default();
    match head.fields().filter(is_marked).find(|word| !seen.insert(*word)) {
        Some(word @ [b'#', ..]) => Err(Fault::new(format!(
            "does `{}` start a comment, or is it a node? Use --no-comments for nodes, and otherwise put a blank after the #",
            printable(word)
        ))),
        word => Ok(word.is_some()),
    }
}

/// How much sense a separator makes of the rows. Names may hold any of them, but with the right one rows have neighbours, those
/// have rows of their own, no two rows have the same node, and no name ends with another separator.
fn fit(Sample { rows, .. }: &Sample) -> f64 {
    let heads =
        HashSet::from_iter(rows.iter().map(|row| row.field(0).split_str(": ").next().unwrap_or_default()));
    let neighbors = Vec::from_iter(rows.iter().flat_map(|row| row.fields().skip(1)));
    let share = |test: &dyn Fn(&[u8]) -> bool| {
        neighbors.iter().filter(|name| test(name)).count() as f64 / neighbors.len() as f64
    };
    if neighbors.is_empty() {
        return f64::MIN;
    }
    let splits = rows.iter().filter(|row| row.len() > 1).count();
    (splits + heads.len()) as f64 / rows.len() as f64 + share(&|name| heads.contains(name))
        - 3.0 * share(&|name| matches!(name, [.., b',' | b';']))
}

/// If the file has tabs, they alone separate, so that names may hold spaces.
pub fn read_sif(mut input: Input, options: &ReadOptions, context: &Context) -> Result<Loaded, Fault> {
    let usual = if input.head()?.contains(&b'\t') { Separator::Byte(b'\t') } else { Separator::Blanks };
    let dialect = Dialect { separator: options.separator.unwrap_or(usual), comments: false, quotes: false };
    read(input, dialect, options.header == Some(true), "SIF", options, context, |row, names| {
        if row.len() == 2 {
            return Err(row.fault(
                "expected a node, a relation and one or more nodes; for an edge list, use --format edges",
            ));
        }
        names.extend(row.fields().take(1).chain(row.fields().skip(2)));
        Ok(())
    })
}

/// `pick` gives a row's node and then its neighbours.
fn read(
    mut input: Input,
    dialect: Dialect,
    mut has_header: bool,
    format: &str,
    options: &ReadOptions,
    context: &Context,
    pick: impl for<'r> Fn(&'r Row, &mut Vec<&'r [u8]>) -> Result<(), Fault>,
) -> Result<Loaded, Fault> {
    let (mut words, mut edges, mut lines) = (Vocabulary::default(), EdgeBuffer::new(options), 0);
    while let Some(chunk) = input.next_chunk(1 << 20, false)? {
        context.proceed()?;
        context.advance(chunk.len());
        let (mut rows, mut queue, mut lengths) = (Rows::new(&chunk, dialect), words.queue(0), Vec::new());
        rows.lines = lines;
        while let Some(row) = rows.next()? {
            // To NetworkX, `%rate` is a name.
            if row.comment && matches!(row.text, [b'%', next, ..] if next.is_ascii_alphanumeric()) {
                return Err(row.fault("is this a comment or a node? Use --no-comments if such lines are nodes, and otherwise delete them"));
            }
            if row.comment || std::mem::take(&mut has_header) {
                continue;
            }
            let (mut names, mut length) = (Vec::with_capacity(row.len() + 1), 0);
            pick(row, &mut names)?;
            for name in names[..1].iter().chain(names[1..].iter().filter(|name| !name.is_empty())) {
                check_name(name).map_err(|message| row.fault(message))?;
                queue.push(name)?;
                length += 1;
            }
            lengths.push(length);
        }
        lines = rows.lines;
        let mut indices = queue.finish()?.into_iter();
        for length in lengths {
            let node = indices.next().expect("a row starts with a node");
            edges.ends.extend(indices.by_ref().take(length - 1).map(|neighbor| [node, neighbor]));
        }
    }
    let (names, nodes) = Vocabulary::merge(&[words])?;
    rename(&mut Vec::from_iter(edges.ends.as_flattened_mut().chunks_mut(1 << 16)), |word| {
        nodes[0][word as usize]
    });
    match options.bipartite {
        Some(true) => edges.finish_two_mode(&names, [0; 2], format, context),
        _ => edges.finish(names, format, context),
    }
}
