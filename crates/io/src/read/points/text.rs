//! Points in delimited text. Threads parse several chunks of lines at a time.

use eigencut_runtime::{Context, memory};
use rayon::prelude::*;

use super::layout::{Layout, refuse_error_as_comment};
use super::{LoadedPoints, add_name, coordinate, finish};
use crate::read::ReadOptions;
use crate::read::error::Fault;
use crate::read::input::{Input, lines};
use crate::read::table::records::{Row, Rows};
use crate::read::vocabulary::Vocabulary;

const CHUNK: usize = 1 << 20;

#[derive(Default)]
struct Piece {
    values: Vec<f64>,
    /// With their lines.
    names: Vec<(Vec<u8>, u64)>,
    lines: u64,
}

pub fn read(mut input: Input, options: &ReadOptions, context: &Context) -> Result<LoadedPoints, Fault> {
    input.check_text()?;
    let layout = Layout::detect(input.head()?, options)?;
    let mut above = lines(&input.take(layout.data_offset)).count() as u64;
    let (mut values, mut names) = (Vec::new(), Vocabulary::default());
    loop {
        context.proceed()?;
        let chunks =
            (0..4 * rayon::current_num_threads()).map_while(|_| input.next_chunk(CHUNK, true).transpose());
        let chunks = chunks.collect::<Result<Vec<_>, _>>()?;
        let len = chunks.iter().map(|chunk| chunk.len()).sum();
        if len == 0 {
            break;
        }
        memory::require(8 * len as u64)?;
        context.advance(len);
        for piece in chunks.par_iter().map(|chunk| parse(chunk, &layout)).collect::<Vec<_>>() {
            let piece = piece.map_err(|fault| fault.below(above))?;
            values.extend(piece.values);
            for (name, line) in piece.names {
                add_name(&mut names, &name).map_err(|message| Fault::on(above + line, message))?;
            }
            above += piece.lines;
        }
    }
    let reading = layout.describe(format!("points separated by {}", layout.dialect.separator));
    finish(values.into(), layout.coordinates.len(), names, reading)
}

fn parse(text: &[u8], layout: &Layout) -> Result<Piece, Fault> {
    let (mut rows, mut piece) = (Rows::new(text, layout.dialect), Piece::default());
    let number = |row: &Row, column: usize| {
        coordinate(row.field(column), layout.decimal)
            .map_err(|message| row.fault(format_args!("{}: {message}", layout.column(column))))
    };
    while let Some(row) = rows.next()? {
        let is_whole = || {
            row.len() == layout.width && layout.coordinates.iter().all(|&column| number(row, column).is_ok())
        };
        if row.comment && layout.names == Some(0) && is_whole() {
            return Err(row.fault("is this a comment or a point? Use --no-comments if such lines are points, and otherwise delete them"));
        }
        if row.comment {
            refuse_error_as_comment(row)?;
        }
        if row.comment || layout.header.as_deref() == Some(row.text) {
            continue;
        }
        if row.len() > layout.width {
            let (found, expected) = (row.len(), layout.width);
            return Err(row.fault(format_args!(
                "found {found} fields where the table has {expected}; quote names that hold the separator"
            )));
        }
        for &column in &layout.coordinates {
            piece.values.push(number(row, column)?);
        }
        if let Some(column) = layout.names {
            piece.names.push((row.name(column, layout.dialect)?.to_vec(), row.line));
        }
    }
    Ok(Piece { lines: rows.lines, ..piece })
}
