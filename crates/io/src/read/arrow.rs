//! Tables in Parquet and in Arrow IPC.

use std::fmt::Display;
use std::io::{Cursor, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal128Type, Float16Type, Float32Type, Float64Type};
use arrow_array::{Array, ArrayRef, RecordBatch, downcast_integer_array};
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::{ArrowError, DataType, SchemaRef};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReaderBuilder};

use super::archive::Bytes;
use super::error::Fault;
use super::input::Input;
use super::{Decimal, ReadOptions, Separator};
use crate::Format;
use crate::text::{printable, push_field};

type Batches = Box<dyn Iterator<Item = Result<RecordBatch, ArrowError>>>;

pub struct Table {
    bytes: bytes::Bytes,
    pub format: Format,
    pub schema: SchemaRef,
    parquet: Option<ArrowReaderMetadata>,
}

fn damaged(error: impl Display) -> Fault {
    Fault::new(format!(
        "this table is cut off or damaged, or cannot be read ({})",
        printable(error.to_string().as_bytes())
    ))
}

/// The decoders panic on some damage.
fn guarded<T>(decode: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err(damaged("its parts do not fit each other")))
}

impl Table {
    pub fn open(input: Input, format: Format) -> Result<Self, Fault> {
        let bytes = bytes::Bytes::from_owner(Bytes(input.into_bytes()?));
        guarded(|| {
            let parquet =
                (format == Format::Parquet).then(|| ArrowReaderMetadata::load(&bytes, Default::default()));
            let parquet = parquet.transpose().map_err(damaged)?;
            let schema = match &parquet {
                Some(metadata) => Arc::clone(metadata.schema()),
                None => ipc(&bytes, None)?.0,
            };
            Ok(Self { bytes, format, schema, parquet })
        })
    }

    /// The number of parts that can be read independently.
    pub fn parts(&self) -> usize {
        self.parquet.as_ref().map_or(1, |metadata| metadata.metadata().num_row_groups())
    }

    /// Calls `visit` with these `columns` of one part, in batches of up to about this many `rows`, until it returns false.
    pub fn for_each(
        &self,
        part: usize,
        columns: &[usize],
        rows: usize,
        mut visit: impl FnMut(&[&ArrayRef]) -> Result<bool, Fault>,
    ) -> Result<(), Fault> {
        let mut sorted = columns.to_vec();
        sorted.sort_unstable();
        guarded(|| {
            let batches: Batches = match &self.parquet {
                Some(metadata) => Box::new(
                    ParquetRecordBatchReaderBuilder::new_with_metadata(self.bytes.clone(), metadata.clone())
                        .with_projection(ProjectionMask::roots(
                            metadata.parquet_schema(),
                            columns.iter().copied(),
                        ))
                        .with_row_groups(vec![part])
                        .with_batch_size(rows)
                        .build()
                        .map_err(damaged)?,
                ),
                None => ipc(&self.bytes, Some(sorted.clone()))?.1,
            };
            for batch in batches {
                let batch = batch.map_err(damaged)?;
                let in_order =
                    columns.iter().map(|column| batch.column(sorted.partition_point(|other| other < column)));
                if !visit(&Vec::from_iter(in_order))? {
                    break;
                }
            }
            Ok(())
        })
    }

    /// The header and up to this many `rows` as tab-separated text, which the rules for text can then judge. A value that
    /// is neither a name nor a number is shown as its kind.
    pub fn as_text(&self, mut rows: usize) -> Result<Vec<u8>, Fault> {
        let (mut text, mut cell) = (Vec::new(), Vec::new());
        let mut push = |cell: &[u8], is_last: bool| {
            let cell =
                Vec::from_iter(cell.iter().take(1 << 10).map(|&byte| if byte < b' ' { b' ' } else { byte }));
            push_field(&mut text, &cell, b'\t');
            text.push(if is_last { b'\n' } else { b'\t' });
        };
        let columns = Vec::from_iter(0..self.schema.fields().len());
        columns.iter().for_each(|&column| {
            push(self.schema.field(column).name().as_bytes(), column + 1 == columns.len())
        });
        for part in 0..self.parts() {
            if rows == 0 || columns.is_empty() {
                break;
            }
            self.for_each(part, &columns, rows.min(1 << 16), |arrays| {
                let count = arrays[0].len().min(rows);
                let spellers = Vec::from_iter(arrays.iter().map(|array| speller(&array.slice(0, count))));
                for row in 0..count {
                    for (column, spell) in spellers.iter().enumerate() {
                        cell.clear();
                        match spell {
                            Some(spell) => spell(row, &mut cell),
                            None if arrays[column].data_type().is_temporal() => cell.extend(b"0000-00-00"),
                            None => cell.extend(b"..."),
                        }
                        push(&cell, column + 1 == columns.len());
                    }
                }
                rows -= count;
                Ok(rows > 0)
            })?;
        }
        Ok(text)
    }
}

/// The options with which to judge [`Table::as_text`].
pub fn options_for_text(options: &ReadOptions) -> ReadOptions {
    let (separator, decimal) = (Some(Separator::Byte(b'\t')), Some(Decimal::Point));
    ReadOptions { separator, decimal, header: Some(true), no_comments: true, ..options.clone() }
}

/// The values, if they are plain numbers and none is missing.
pub fn reals(array: &dyn Array) -> Option<Vec<f64>> {
    fn widen<T: Copy + Into<i128>>(values: &[T]) -> Vec<f64> {
        values.iter().map(|&value| value.into() as f64).collect()
    }
    let values = downcast_integer_array!(
        array => Some(widen(array.values())),
        DataType::Float32 => Some(array.as_primitive::<Float32Type>().values().iter().map(|&value| value.into()).collect()),
        DataType::Float64 => Some(array.as_primitive::<Float64Type>().values().to_vec()),
        _ => None,
    );
    values.filter(|_| array.null_count() == 0)
}

/// Visits each value as text, which is empty if the value is missing.
pub fn for_each_text(
    array: &dyn Array,
    mut visit: impl FnMut(&[u8]) -> Result<(), String>,
) -> Result<(), String> {
    let spell = speller(array)
        .ok_or_else(|| format!("its type is {}; choose others with --columns", array.data_type()))?;
    let mut text = Vec::new();
    (0..array.len()).try_for_each(|row| {
        text.clear();
        spell(row, &mut text);
        visit(&text)
    })
}

fn ipc(bytes: &bytes::Bytes, columns: Option<Vec<usize>>) -> Result<(SchemaRef, Batches), Fault> {
    let content = Cursor::new(bytes.clone());
    Ok(if bytes.starts_with(b"ARROW1") {
        let reader = FileReader::try_new(content, columns).map_err(damaged)?;
        (reader.schema(), Box::new(reader))
    } else {
        if !bytes.ends_with(&[0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0]) {
            return Err(damaged("it has no end mark"));
        }
        let reader = StreamReader::try_new(content, columns).map_err(damaged)?;
        (reader.schema(), Box::new(reader))
    })
}

/// Appends the text of one row's value, which is empty if that is missing.
type Speller = Box<dyn Fn(usize, &mut Vec<u8>)>;

/// `None` unless the values are text or numbers.
fn speller(array: &dyn Array) -> Option<Speller> {
    fn of<A: Array + Clone + 'static>(
        array: &A,
        spell: impl Fn(&A, usize, &mut Vec<u8>) + 'static,
    ) -> Option<Speller> {
        let array = array.clone();
        Some(Box::new(move |row, text| {
            if array.is_valid(row) {
                spell(&array, row, text)
            }
        }))
    }
    fn show(text: &mut Vec<u8>, value: impl Display) {
        _ = write!(text, "{value}");
    }
    downcast_integer_array!(
        array => of(array, |array, row, text| text.extend(itoa::Buffer::new().format(array.value(row)).as_bytes())),
        DataType::Float16 => of(array.as_primitive::<Float16Type>(), |array, row, text| show(text, array.value(row))),
        DataType::Float32 => of(array.as_primitive::<Float32Type>(), |array, row, text| show(text, array.value(row))),
        DataType::Float64 => of(array.as_primitive::<Float64Type>(), |array, row, text| show(text, array.value(row))),
        DataType::Decimal128(..) => of(array.as_primitive::<Decimal128Type>(), |array, row, text| show(text, array.value_as_string(row))),
        DataType::Boolean => of(array.as_boolean(), |array, row, text| show(text, u8::from(array.value(row)))),
        DataType::Utf8 => of(array.as_string::<i32>(), |array, row, text| text.extend(array.value(row).trim().as_bytes())),
        DataType::LargeUtf8 => of(array.as_string::<i64>(), |array, row, text| text.extend(array.value(row).trim().as_bytes())),
        DataType::Utf8View => of(array.as_string_view(), |array, row, text| text.extend(array.value(row).trim().as_bytes())),
        DataType::Binary => of(array.as_binary::<i32>(), |array, row, text| text.extend(array.value(row))),
        DataType::Dictionary(..) => {
            let dictionary = array.as_any_dictionary();
            let (spell, nulls) = (speller(dictionary.values())?, array.nulls().cloned());
            let keys = if dictionary.values().is_empty() { Vec::new() } else { dictionary.normalized_keys() };
            Some(Box::new(move |row, text| {
                if nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)) {
                    spell(keys[row], text)
                }
            }))
        }
        _ => None,
    )
}
