//! Edge lists in Parquet and Arrow. The columns are chosen as in text, and threads take the row groups in turn.

use std::collections::BTreeMap;
use std::mem::discriminant;

use arrow_array::{Array, ArrayRef, downcast_integer_array};
use eigencut_graph::names::check_name;
use eigencut_runtime::{Buffer, Context, memory};
use rayon::prelude::*;

use super::layout::{Layout, Weights};
use super::{Ids, Passed, Piece, assemble};
use crate::read::arrow::{Table, for_each_text, options_for_text, reals};
use crate::read::error::Fault;
use crate::read::input::Input;
use crate::read::table::number::weight;
use crate::read::table::sample::ROWS;
use crate::read::vocabulary::Vocabulary;
use crate::read::{Decimal, Loaded, ReadOptions};
use crate::text::printable;

/// Rows are decoded in batches that stay in the cache, and gathered into pieces on huge pages.
const BATCH: usize = 1 << 13;
const PIECE: usize = 1 << 18;

pub fn read_columns(table: &Table, options: &ReadOptions, context: &Context) -> Result<Loaded, Fault> {
    if table.schema.fields().len() < 2 {
        return Err(Fault::new("the table needs two columns of nodes"));
    }
    let layout = Layout::detect(&table.as_text(ROWS)?, &options_for_text(options))?;
    if !layout.attributes.is_empty() {
        let text = Input::stream(Box::new(std::io::Cursor::new(table.as_text(usize::MAX)?)))?;
        return super::read(text, &options_for_text(options), context);
    }
    let mut columns = layout.ends.to_vec();
    columns.extend(if let Weights::Column(column, _) = layout.weights { Some(column) } else { None });
    if columns.iter().any(|&column| column >= table.schema.fields().len()) {
        return Err(Fault::new("which columns hold the nodes? Name them with --columns").and(&layout.shown));
    }

    let threads = rayon::current_num_threads();
    let work = |thread: usize| {
        let (mut vocabulary, mut parts) = (Vocabulary::default(), Vec::new());
        for part in (thread..table.parts()).step_by(threads) {
            context.alone().proceed()?;
            memory::require((threads << 24) as u64)?;
            let mut pieces = Vec::new();
            table.for_each(part, &columns, BATCH, |arrays| {
                let explain = |(index, message): (usize, String)| {
                    Fault::new(format!(
                        "column `{}`: {message}",
                        printable(table.schema.field(columns[index]).name().as_bytes())
                    ))
                };
                append(&mut pieces, piece(arrays, layout.signed, &mut vocabulary, thread).map_err(explain)?);
                Ok(true)
            })?;
            parts.push((part, pieces));
        }
        Ok((parts, vocabulary))
    };
    let results: Vec<Result<_, Fault>> = (0..threads).into_par_iter().with_max_len(1).map(work).collect();
    let (parts, vocabularies): (Vec<Vec<_>>, _) = results.into_iter().collect::<Result<_, _>>()?;
    // Building is quicker if edges that are sorted stay so.
    let parts = BTreeMap::from_iter(parts.into_iter().flatten());
    let mut loaded = assemble(
        parts.into_values().flatten().collect(),
        vocabularies,
        &Passed::default(),
        &layout,
        options,
        context,
    )?;
    loaded.reading[0] = format!("{:?} table", table.format);
    Ok(loaded)
}

/// Adds a batch to the last piece, if that has room and ids of the same kind.
fn append(pieces: &mut Vec<Piece>, mut batch: Piece) {
    let fits = |last: &Piece| {
        last.len + batch.len <= last.ends.len() && discriminant(&last.ids) == discriminant(&batch.ids)
    };
    if !pieces.last().is_some_and(fits) {
        // Kinds that alternate would otherwise take a large piece each.
        let is_full = pieces.last().is_some_and(|last| last.len + batch.len > last.ends.len());
        let room = if is_full { PIECE.max(batch.len) } else { batch.len };
        pieces.push(Piece { len: 0, ..Piece::new(Buffer::zeroed(room), Vec::new(), batch.ids) });
    }
    let last = pieces.last_mut().expect("there is one now");
    last.ends[last.len..][..batch.len].copy_from_slice(&batch.ends);
    last.len += batch.len;
    last.weights.append(&mut batch.weights);
    if let (Ids::Numbers { largest }, Ids::Numbers { largest: here }) = (&mut last.ids, batch.ids) {
        *largest = here.max(*largest);
    }
}

/// The edges of sources, targets and perhaps weights. An error says which of those is at fault.
fn piece(
    arrays: &[&ArrayRef],
    signed: bool,
    vocabulary: &mut Vocabulary,
    thread: usize,
) -> Result<Piece, (usize, String)> {
    let weights = arrays
        .get(2)
        .map(|array| weights(array, signed))
        .transpose()
        .map_err(|message| (2, message))?
        .unwrap_or_default();
    let mut ends = vec![[0; 2]; arrays[0].len()];
    if let Some((sources, targets)) = numbers(arrays[0], &mut ends, 0).zip(numbers(arrays[1], &mut ends, 1)) {
        return Ok(Piece::new(ends, weights, Ids::Numbers { largest: sources.max(targets) }));
    }
    for side in 0..2 {
        let mut words = vocabulary.queue(ends.len());
        let spell = |name: &[u8]| {
            check_name(name)?;
            words.push(name).map_err(|error| error.to_string())
        };
        for_each_text(arrays[side], spell).map_err(|message| (side, message))?;
        let indices = words.finish().map_err(|error| (side, error.to_string()))?;
        ends.iter_mut().zip(indices).for_each(|(ends, index)| ends[side] = index);
    }
    Ok(Piece::new(ends, weights, Ids::Words { thread }))
}

/// Copies the ids to one side of `ends` and returns the largest, if all are integers that fit.
fn numbers(array: &dyn Array, ends: &mut [[u32; 2]], side: usize) -> Option<u32> {
    fn copy<T: Copy + Into<i128>>(ids: &[T], ends: &mut [[u32; 2]], side: usize) -> Option<u32> {
        let (mut largest, mut fits) = (0, true);
        for (ends, &id) in ends.iter_mut().zip(ids) {
            ends[side] = id.into() as u32;
            (largest, fits) = (largest.max(ends[side]), fits & (i128::from(ends[side]) == id.into()));
        }
        fits.then_some(largest)
    }
    downcast_integer_array!(array => copy(array.values(), ends, side).filter(|_| array.null_count() == 0), _ => None)
}

fn weights(array: &dyn Array, signed: bool) -> Result<Vec<f64>, String> {
    if let Some(weights) = reals(array)
        .filter(|weights| weights.iter().all(|weight| weight.is_finite() && (signed || *weight >= 0.0)))
    {
        return Ok(weights);
    }
    let mut weights = Vec::with_capacity(array.len());
    for_each_text(array, |text| weight(text, Decimal::Point, signed).map(|weight| weights.push(weight)))?;
    Ok(weights)
}
