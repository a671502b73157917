//! A row for each node, in Parquet or in Arrow IPC.

use std::io::{self, Write};
use std::sync::Arc;

use arrow_array::{ArrayRef, Float32Array, Int64Array, LargeStringArray, RecordBatch};
use eigencut_graph::Names;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use super::as_text;
use crate::Format;

/// A value for each node.
pub enum Column {
    /// Written as 64-bit integers.
    Integers(Vec<i64>),
    /// Written in single precision.
    Reals(Vec<f32>),
}

/// Writes the column `node` and then these, as Parquet if that is the `format`, and otherwise as Arrow IPC. The nodes are
/// integers if that loses nothing.
pub fn write_columns(
    out: &mut dyn Write,
    format: Format,
    names: &Names,
    columns: Vec<(String, Column)>,
) -> io::Result<()> {
    let nodes: ArrayRef = match names.to_integers() {
        Some(numbers) => Arc::new(Int64Array::from(numbers)),
        None => Arc::new(LargeStringArray::from_iter_values(
            names.iter().map(|name| as_text(&name)).collect::<Vec<_>>(),
        )),
    };
    let array = |(title, column)| -> (String, ArrayRef) {
        match column {
            Column::Integers(values) => (title, Arc::new(Int64Array::from(values))),
            Column::Reals(values) => (title, Arc::new(Float32Array::from(values))),
        }
    };
    let table = RecordBatch::try_from_iter(
        [("node".into(), nodes)].into_iter().chain(columns.into_iter().map(array)),
    );
    // These writers would hide the kind of an error of `out`, so they write to memory.
    let encode = || -> Result<Vec<u8>, Box<dyn std::error::Error + Send + Sync>> {
        let table = table?;
        if format == Format::Parquet {
            let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
            let mut writer = ArrowWriter::try_new(Vec::new(), table.schema(), Some(properties))?;
            writer.write(&table)?;
            return Ok(writer.into_inner()?);
        }
        let mut writer = arrow_ipc::writer::FileWriter::try_new(Vec::new(), &table.schema())?;
        writer.write(&table)?;
        Ok(writer.into_inner()?)
    };
    out.write_all(&encode().map_err(io::Error::other)?)
}
