//! The parser for every kind of edge list.

use eigencut_graph::names::is_integer;
use eigencut_runtime::Buffer;

use super::layout::{Layout, Weights};
use super::{Ids, Piece};
use crate::read::error::Fault;
use crate::read::table::lines::Lines;
use crate::read::table::number::{networkx_weight, weight};
use crate::read::table::records::Row;
use crate::read::table::{Cell, Part, Record};
use crate::read::vocabulary::Vocabulary;
use crate::read::{Decimal, Separator};

pub fn parse(
    part: &mut Part,
    layout: &Layout,
    vocabulary: &mut Vocabulary,
    thread: usize,
) -> Result<Piece, Fault> {
    let (rows, lines) = (part.most_rows(), layout.table.lines());
    let (mut words, mut edges, mut cells) = (vocabulary.queue(2 * rows), 0, Vec::new());
    let mut weights = Vec::with_capacity(if layout.weights == Weights::None { 0 } else { rows });
    let numbers = layout.weight_column().filter(|_| matches!(layout.weights, Weights::Column(..)));
    part.for_each(
        numbers.as_slice(),
        #[inline(always)]
        |record| {
            if let (Some(row), Some(lines)) = (record.line(), lines) {
                check_width(row, lines, layout)?;
            }
            for column in layout.ends {
                words.push(record.name(column)?)?;
            }
            let written = match layout.weights {
                Weights::None => None,
                Weights::Konect => {
                    weights.push(if record.text(2).starts_with(b"-") { -1.0 } else { 1.0 });
                    None
                }
                Weights::Column(column, decimal) => Some((column, record.cell(column), decimal)),
                Weights::Attributes => {
                    networkx_weight(attributes(record)?).map(|text| (2, Cell::Text(text), Decimal::Point))
                }
            };
            if let Some((column, cell, decimal)) = written {
                weights.resize(edges, 1.0);
                weights.push(
                    weight(cell, decimal, layout.signed).map_err(|message| record.fault(column, message))?,
                );
            }
            cells.extend(layout.attributes.iter().map(|&column| record.text(column).into()));
            edges += 1;
            Ok(())
        },
    )?;
    if !weights.is_empty() {
        weights.resize(edges, 1.0);
    }
    let ends = Buffer::copy_of(words.finish()?.as_chunks().0);
    Ok(Piece { cells, ..Piece::new(ends, weights, Ids::Words { thread }) })
}

fn attributes(record: Record<'_>) -> Result<&[u8], Fault> {
    match record.text(2) {
        attributes @ ([] | [b'{', .., b'}']) => Ok(attributes),
        _ => Err(record.fault(2, "expected attributes in braces, as in the rows above")),
    }
}

/// A row of another width has lost a field or has a separator within a name, and its columns may have shifted.
#[inline(always)]
fn check_width(row: &Row, lines: &Lines, layout: &Layout) -> Result<(), Fault> {
    let separator = lines.dialect.separator;
    let ids_are_whole = || layout.ends == [0, 1] && is_integer(row.field(0)) && is_integer(row.field(1));
    if row.len() < 2 {
        Err(row.fault(format_args!("expected two nodes separated by {separator}, but found one field")))
    } else if row.len() > lines.width && !(layout.ignores_extra_fields && ids_are_whole()) {
        let what = if separator == Separator::Blanks {
            "names that hold spaces"
        } else {
            "fields that hold the separator"
        };
        Err(lines.too_long(row, &format!("quote {what}, and give a weight on every line or on none. For lists of neighbours, use --format adjlist")))
    } else {
        Ok(())
    }
}
