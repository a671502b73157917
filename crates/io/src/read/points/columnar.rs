//! Points in Parquet and Arrow. The columns are chosen as in text, and one of lists gives many coordinates.

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_schema::DataType;
use eigencut_points::Coordinates;
use eigencut_runtime::{Context, memory};

use super::layout::Layout;
use super::{LoadedPoints, add_name, coordinate, finish};
use crate::read::arrow::{Table, for_each_text, options_for_text, reals};
use crate::read::error::Fault;
use crate::read::vocabulary::Vocabulary;
use crate::read::{Decimal, ReadOptions};

/// The rows that are decoded at once, and those by which the columns are judged.
const BATCH: usize = 1 << 10;
const SAMPLE: usize = 200;

/// What is wrong, and in which row of a batch.
type Flaw = (usize, String);

pub fn read(table: &Table, options: &ReadOptions, context: &Context) -> Result<LoadedPoints, Fault> {
    let layout = Layout::detect(&table.as_text(SAMPLE)?, &options_for_text(options))?;
    let columns = Vec::from_iter(layout.coordinates.iter().copied().chain(layout.names));
    if columns.iter().any(|&column| column >= table.schema.fields().len()) {
        return Err(Fault::new("which columns hold the coordinates? Name them with --columns"));
    }
    let is_single =
        layout.coordinates.iter().all(|&column| is_single(table.schema.field(column).data_type()));
    let (mut singles, mut doubles, mut names) = (Vec::<f32>::new(), Vec::<f64>::new(), Vocabulary::default());
    let (mut widths, mut above) = (vec![None; layout.coordinates.len()], 0);
    for part in (0..table.parts()).filter(|_| !layout.coordinates.is_empty()) {
        table.for_each(part, &columns, BATCH, |arrays| {
            context.proceed()?;
            let explain = |index: usize, (row, message): Flaw| {
                Fault::new(format!(
                    "row {} (from 0), {}: {message}",
                    above + row,
                    layout.column(columns[index])
                ))
            };
            let read = |(index, width): (usize, &mut Option<usize>)| {
                numbers(arrays[index], width).map_err(|flaw| explain(index, flaw))
            };
            let values = widths.iter_mut().enumerate().map(read).collect::<Result<Vec<_>, _>>()?;
            memory::require(values.iter().map(|own| 8 * own.len() as u64).sum())?;
            for row in 0..arrays[0].len() {
                let point = values
                    .iter()
                    .zip(widths.iter().flatten())
                    .flat_map(|(own, &width)| &own[row * width..][..width]);
                if is_single {
                    singles.extend(point.map(|&value| value as f32))
                } else {
                    doubles.extend(point)
                }
            }
            if let Some(array) = arrays.get(values.len()) {
                for_each_text(array, |name| add_name(&mut names, name))
                    .map_err(|message| explain(values.len(), (names.len() - above, message)))?;
            }
            above += arrays[0].len();
            Ok(true)
        })?;
    }
    let coordinates = if is_single { Coordinates::from(singles) } else { doubles.into() };
    finish(
        coordinates,
        widths.iter().flatten().sum(),
        names,
        layout.describe(format!("points in {:?}", table.format)),
    )
}

fn is_single(kind: &DataType) -> bool {
    match kind {
        DataType::List(item) | DataType::LargeList(item) | DataType::FixedSizeList(item, _) => {
            is_single(item.data_type())
        }
        _ => *kind == DataType::Float32,
    }
}

/// The numbers of all rows. Each row must have `width` of them, which the first one sets.
fn numbers(array: &ArrayRef, width: &mut Option<usize>) -> Result<Vec<f64>, Flaw> {
    let list = |row: usize| match array.data_type() {
        DataType::List(_) => Some(array.as_list::<i32>().value(row)),
        DataType::LargeList(_) => Some(array.as_list::<i64>().value(row)),
        DataType::FixedSizeList(..) => Some(array.as_fixed_size_list().value(row)),
        _ => None,
    };
    if !array.data_type().is_nested() {
        *width = Some(1);
        return plain(array);
    }
    let mut values = Vec::new();
    for row in 0..array.len() {
        let own = plain(&list(row).unwrap_or_else(|| array.clone())).map_err(|flaw| (row, flaw.1))?;
        let (found, expected) =
            (if array.is_null(row) { 0 } else { own.len() }, *width.get_or_insert(own.len()));
        if found != expected || found == 0 {
            return Err((
                row,
                format!(
                    "the list has {found} numbers, but each needs as many as the first, and at least one"
                ),
            ));
        }
        values.extend(own);
    }
    Ok(values)
}

fn plain(array: &dyn Array) -> Result<Vec<f64>, Flaw> {
    if let Some(values) = reals(array).filter(|values| values.iter().all(|value| value.is_finite())) {
        return Ok(values);
    }
    let mut values = Vec::new();
    let read = for_each_text(array, |text| coordinate(text, Decimal::Point).map(|value| values.push(value)));
    read.map_err(|message| (values.len(), message)).map(|()| values)
}
