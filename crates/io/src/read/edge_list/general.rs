//! The parser for every kind of edge list.

use eigencut_graph::Names;
use eigencut_runtime::Buffer;

use super::columns::{known_ends, owned};
use super::layout::{Layout, Weights};
use super::{Ids, Passed, Piece};
use crate::read::error::Fault;
use crate::read::table::number::{networkx_weight, weight};
use crate::read::table::records::{Row, Rows};
use crate::read::vocabulary::Vocabulary;
use crate::read::{Decimal, Separator};
use eigencut_graph::names::is_integer;

pub fn parse(
    text: &[u8],
    layout: &Layout,
    vocabulary: &mut Vocabulary,
    thread: usize,
) -> Result<Piece, Fault> {
    let lines = memchr::memchr_iter(b'\n', text).count() + 1;
    let (mut words, mut edges, mut passed) = (vocabulary.queue(2 * lines), 0, Passed::default());
    let mut weights = Vec::with_capacity(if layout.weights == Weights::None { 0 } else { lines });
    let (mut rows, mut cells) = (Rows::new(text, layout.dialect), Vec::new());
    while let Some(row) = rows.next()? {
        if row.comment {
            passed.comment(row, layout, true);
            continue;
        }
        if layout.header.as_ref().is_some_and(|header| row.fields().eq(header.iter().map(Vec::as_slice))) {
            passed.headers += 1;
            continue;
        }
        check_width(row, layout)?;
        for column in layout.ends {
            words.push(row.name(column, layout.dialect)?)?;
        }
        let written = match layout.weights {
            Weights::None => None,
            Weights::Konect => {
                weights.push(if row.field(2).starts_with(b"-") { -1.0 } else { 1.0 });
                None
            }
            Weights::Column(column, decimal) => Some((row.field(column), decimal)),
            Weights::Attributes => networkx_weight(attributes(row)?).map(|text| (text, Decimal::Point)),
        };
        if let Some((text, decimal)) = written {
            weights.resize(edges, 1.0);
            weights.push(weight(text, decimal, layout.signed).map_err(|message| row.fault(message))?);
        }
        cells.extend(layout.attributes.iter().map(|&(column, _)| row.field(column).into()));
        edges += 1;
    }
    if !weights.is_empty() {
        weights.resize(edges, 1.0);
    }
    let ends = Buffer::copy_of(words.finish()?.as_chunks().0);
    Ok(Piece { lines: rows.lines, passed, cells, ..Piece::new(ends, weights, Ids::Words { thread }) })
}

/// Counts the comments and the lines above the data.
pub fn pass_over(text: &[u8], layout: &Layout) -> Result<(Passed, u64), Fault> {
    let (mut rows, mut passed) = (Rows::new(text, layout.dialect), Passed::default());
    while let Some(row) = rows.next()? {
        if row.comment {
            passed.comment(row, layout, layout.header.is_some() && row.line > layout.header_line);
        }
    }
    Ok((passed, rows.lines))
}

impl Passed {
    fn comment(&mut self, row: &Row, layout: &Layout, is_among_data: bool) {
        self.comments += 1;
        let is_header = || known_ends(&owned(row)).is_some();
        if let [mark, next, ..] = row.text.trim_ascii_start()
            && !next.is_ascii_whitespace()
            && row.len() == layout.width
            && (is_among_data || layout.header.is_none())
            && !is_header()
        {
            let message = "is this a comment or an edge? Use --no-comments if such lines are edges, and otherwise delete them";
            self.suspects[usize::from(*mark == b'%')].get_or_insert_with(|| row.fault(message));
            self.like_edges += 1;
        }
    }

    /// Comments that would do as edges are dropped only where nothing suggests that they are.
    pub fn refuse_lost_edges(&self, layout: &Layout, names: &Names) -> Result<(), Fault> {
        let could_be_names = self.like_edges > 1 && !names.are_integers();
        let is_likely = |mark: u8| layout.header.is_some() || could_be_names || names.any_starts_with(mark);
        self.suspects
            .iter()
            .zip(b"#%")
            .find_map(|(fault, &mark)| fault.clone().filter(|_| is_likely(mark)))
            .map_or(Ok(()), Err)
    }
}

fn attributes<'a>(row: &'a Row) -> Result<&'a [u8], Fault> {
    match row.field(2) {
        attributes @ ([] | [b'{', .., b'}']) => Ok(attributes),
        _ => Err(row.fault("expected attributes in braces in column 3, as in the rows above")),
    }
}

/// A row of another width has lost a field or has a separator within a name, and its columns may have shifted.
fn check_width(row: &Row, layout: &Layout) -> Result<(), Fault> {
    let (found, expected, separator) = (row.len(), layout.width, layout.dialect.separator);
    let ids_are_whole = || layout.ends == [0, 1] && is_integer(row.field(0)) && is_integer(row.field(1));
    if found < 2 {
        Err(row.fault(format_args!("expected two nodes separated by {separator}, but found one field")))
    } else if found > expected && !(layout.ignores_extra_fields && ids_are_whole()) {
        let remedy = match separator {
            Separator::Blanks => "quote names that hold spaces, and give a weight on every line or on none",
            Separator::Byte(_) => {
                "quote fields that hold the separator, and give a weight on every line or on none"
            }
        };
        Err(row.fault(format_args!(
            "found {found} fields separated by {separator} where the first rows have {expected}; {remedy}. For lists of neighbours, use --format adjlist"
        )))
    } else {
        Ok(())
    }
}
