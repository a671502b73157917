//! The parser for every kind of edge list.

use super::layout::{Layout, Weights};
use super::{Ids, Passed, Piece};
use crate::names::is_integer;
use crate::read::error::Fault;
use crate::read::table::number::{networkx_weight, weight};
use crate::read::table::records::{Row, Rows};
use crate::read::vocabulary::Vocabulary;
use crate::read::{Decimal, Separator};

pub fn parse(
    text: &[u8],
    layout: &Layout,
    vocabulary: &mut Vocabulary,
    thread: usize,
) -> Result<Piece, Fault> {
    let (mut ends, mut weights, mut passed) = (Vec::new(), Vec::new(), Passed::default());
    let (mut rows, mut sided) = (Rows::new(text, layout.dialect), Vec::new());
    while let Some(row) = rows.next()? {
        if row.comment {
            passed.comment(row, layout);
            continue;
        }
        if layout.header.as_ref().is_some_and(|header| row.fields().eq(header.iter().map(Vec::as_slice))) {
            passed.headers += 1;
            continue;
        }
        check_width(row, layout)?;
        let mut node = |column: usize, side: &[u8]| {
            let name = row.name(column, layout.dialect)?;
            if !layout.bipartite {
                return Ok::<_, Fault>(vocabulary.insert(name)?);
            }
            sided.clear();
            sided.extend(side.iter().chain(name));
            Ok(vocabulary.insert(&sided)?)
        };
        let edge = [node(layout.ends[0], b"L")?, node(layout.ends[1], b"R")?];
        let written = match layout.weights {
            Weights::None => None,
            Weights::Column(column, decimal) => Some((row.field(column), decimal)),
            Weights::Attributes => networkx_weight(attributes(row)?).map(|text| (text, Decimal::Point)),
        };
        if let Some((text, decimal)) = written {
            weights.resize(ends.len(), 1.0);
            weights.push(weight(text, decimal).map_err(|message| row.fault(message))?);
        }
        ends.push(edge);
    }
    if !weights.is_empty() {
        weights.resize(ends.len(), 1.0);
    }
    Ok(Piece {
        len: ends.len(),
        ends: ends.into(),
        weights,
        ids: Ids::Words { thread },
        lines: rows.lines,
        passed,
    })
}

/// Counts the comments and the lines above the data.
pub fn pass_over(text: &[u8], layout: &Layout) -> Result<(Passed, u64), Fault> {
    let (mut rows, mut passed) = (Rows::new(text, layout.dialect), Passed::default());
    while let Some(row) = rows.next()? {
        if row.comment {
            passed.comment(row, layout);
        }
    }
    Ok((passed, rows.lines))
}

impl Passed {
    fn comment(&mut self, row: &Row, layout: &Layout) {
        self.comments += 1;
        if let [mark, next, ..] = row.text.trim_ascii_start()
            && !next.is_ascii_whitespace()
            && row.len() == layout.width
        {
            let message = "is this a comment or an edge? Other names start with the same mark. Use --no-comments, or delete the line";
            self.suspects[usize::from(*mark == b'%')].get_or_insert_with(|| row.fault(message));
        }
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
    let ids_are_whole = layout.ends == [0, 1] && is_integer(row.field(0)) && is_integer(row.field(1));
    if found < 2 {
        Err(row.fault(format_args!("expected two nodes separated by {separator}, but found one field")))
    } else if found > expected && !(layout.ignores_extra_fields && ids_are_whole) {
        let remedy = match separator {
            Separator::Blanks => "quote names that hold spaces, and give a weight on every line or on none",
            Separator::Byte(_) => {
                "quote fields that hold the separator, and give a weight on every line or on none"
            }
        };
        Err(row.fault(format_args!(
            "found {found} fields separated by {separator} where the first rows have {expected}; {remedy}"
        )))
    } else {
        Ok(())
    }
}
