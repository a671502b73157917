//! Typed tables: Parquet, Arrow IPC, and Arrow's arrays in memory.

use std::fmt::Display;
use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, RecordBatch, StringArray};
use arrow_ipc::reader::{FileReader, StreamReader, read_footer_length};
use arrow_schema::{ArrowError, SchemaRef};
use bytes::Bytes;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReaderBuilder};
use serde_json::Value;

use super::sample::{ROWS, shown};
use super::scan::{Rows, Task};
use super::values::{Batch, columns};
use super::{Body, Table};
use crate::Format;
use crate::read::archive::Whole;
use crate::read::error::Fault;
use crate::read::folder::PartFile;
use crate::read::input::Input;
use crate::text::printable;

/// The cells that are decoded at once.
const BATCH: usize = 1 << 20;

type Batches<'a> = Box<dyn Iterator<Item = Result<RecordBatch, ArrowError>> + Send + 'a>;

/// A table with typed columns, such as a data frame.
#[derive(Clone)]
pub struct Frame {
    /// One after another. They have the same titles.
    files: Vec<File>,
    pub(super) origin: &'static str,
}

#[derive(Clone)]
struct File {
    store: Store,
    titles: Vec<String>,
    /// The last columns, which are not stored.
    implied: Vec<Implied>,
    index: Vec<usize>,
}

#[derive(Clone)]
enum Store {
    Parquet(Bytes, ArrowReaderMetadata),
    Ipc(Bytes),
    Memory(Vec<RecordBatch>),
}

#[derive(Clone)]
enum Implied {
    /// pandas' `RangeIndex`.
    Range { start: i64, step: i64 },
    /// The value that a folder's name gives to all the rows within.
    Constant(String),
}

fn damaged(error: impl Display) -> Fault {
    Fault::new(format!(
        "this table is cut off or damaged, or cannot be read ({})",
        printable(error.to_string().as_bytes())
    ))
}

/// The decoders panic on some damage.
pub fn guarded<T, E: Display>(decode: impl FnOnce() -> Result<T, E>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(decode))
        .map_err(|_| damaged("its parts do not fit each other"))?
        .map_err(damaged)
}

impl Frame {
    /// The `batches` have this `schema`. The last `index` columns label the rows, as do those that pandas' metadata names.
    pub fn new(schema: &SchemaRef, batches: Vec<RecordBatch>, index: usize) -> Self {
        let mut file = File::new(Store::Memory(batches), schema);
        file.index.extend(schema.fields().len().saturating_sub(index)..schema.fields().len());
        Self { files: vec![file], origin: "a data frame" }
    }

    pub(super) fn open(mut input: Input, format: Format) -> Result<Self, Fault> {
        let (parts, mut files) = (std::mem::take(&mut input.parts), Vec::new());
        if parts.is_empty() {
            files = File::open(input, format)?;
        }
        for part @ PartFile { path, keys } in &parts {
            for mut file in Input::open(path, false)
                .and_then(|input| File::open(input, format))
                .map_err(|fault| part.blame(fault))?
            {
                keys.iter().for_each(|(title, value)| file.imply(title, Implied::Constant(value.clone())));
                files.push(file);
            }
        }
        let titles = |file: &File| {
            Vec::from_iter(
                file.titles.iter().filter(|title| !title.is_empty()).map(|title| printable(title.as_bytes())),
            )
            .join(", ")
        };
        if let Some(other) = files.iter().find(|file| file.titles != files[0].titles) {
            return Err(Fault::new(format!(
                "these are not parts of one table: one has the columns {}, and another {}",
                titles(&files[0]),
                titles(other)
            )));
        }
        Ok(Self { files, origin: if format == Format::Parquet { "Parquet" } else { "Arrow" } })
    }

    pub(super) fn into_table(self) -> Result<Table, Fault> {
        let File { titles, index, .. } = &self.files[0];
        let (all, mut batches) = (Vec::from_iter(0..titles.len()), Vec::new());
        let mut wanted = (BATCH / 16 / titles.len().max(1)).clamp(16, ROWS);
        let mut first = self.files.iter().flat_map(|file| file.tasks(&all, wanted)).flatten();
        let mut lacking = wanted;
        while let Some(Rows::Typed(batch)) = (lacking > 0).then(|| first.next()).flatten().transpose()? {
            let rows = batch.rows.min(lacking);
            batches.push(Batch {
                arrays: batch.arrays.iter().map(|array| Some(array.as_ref()?.slice(0, rows))).collect(),
                rows,
            });
            lacking -= rows;
        }
        drop(first);
        wanted -= lacking;
        let mut columns = columns(titles, &batches)?;
        index.iter().for_each(|&column| columns[column].is_index = true);
        let row = |row: usize| Vec::from_iter(columns.iter().map(|column| &column.cells[row][..]));
        let shown = shown(
            "",
            [titles.iter().map(String::as_bytes).collect()].into_iter().chain((0..wanted).map(row)),
        );
        Ok(Table { columns, has_titles: true, shown, body: Body::Typed(self) })
    }

    pub(crate) fn len(&self) -> usize {
        self.files.iter().map(|file| file.store.rows()).sum()
    }

    /// The rows of these `columns`, which have so many `cells` each.
    pub(super) fn tasks<'a>(
        &'a self,
        columns: &'a [usize],
        cells: usize,
    ) -> Box<dyn Iterator<Item = Task<'a>> + Send + 'a> {
        Box::new(self.files.iter().flat_map(move |file| file.tasks(columns, (BATCH / cells.max(2)).max(256))))
    }
}

impl File {
    /// Several, if files were joined end to end. Each would be read from the first one's bytes.
    fn open(input: Input, format: Format) -> Result<Vec<Self>, Fault> {
        let whole = Bytes::from_owner(Whole(input.into_bytes()?));
        let open = |bytes: Bytes| {
            if format == Format::Arrow {
                return guarded(|| {
                    ipc(&bytes, None).map(|(schema, _)| Self::new(Store::Ipc(bytes.clone()), &schema))
                });
            }
            let metadata = guarded(|| ArrowReaderMetadata::load(&bytes, Default::default()))?;
            Ok(Self::new(Store::Parquet(bytes, metadata.clone()), metadata.schema()))
        };
        let last = open(whole.clone());
        // Earlier files take no more room than the last one's footer leaves unaccounted for.
        let (seam, reach): (&[u8], _) = match last.as_ref().map(|file| &file.store) {
            Ok(Store::Parquet(_, metadata)) => {
                let stored = metadata.metadata().row_groups().iter().flat_map(|group| group.columns());
                (
                    b"PAR1PAR1",
                    stored.fold(whole.len(), |rest, own| rest.saturating_sub(own.compressed_size() as usize)),
                )
            }
            _ if whole.starts_with(b"ARROW1") => {
                (b"ARROW1ARROW1", whole.len().saturating_sub(listed_bytes(&whole).unwrap_or(0)))
            }
            _ => (b"\xff\xff\xff\xff\0\0\0\0\xff\xff\xff\xff", whole.len()),
        };
        let (mut files, mut start) = (Vec::new(), 0);
        for end in memchr::memmem::find_iter(&whole[..reach], seam)
            .map(|at| at + if seam[0] == 0xff { 8 } else { seam.len() / 2 })
        {
            if let Some(file) = open(whole.slice(start..end)).ok().filter(|file| file.store.is_whole()) {
                files.push(file);
                start = end;
            }
        }
        files.push(if start == 0 { last } else { open(whole.slice(start..)) }?);
        Ok(files)
    }

    fn new(store: Store, schema: &SchemaRef) -> Self {
        let titles = schema.fields().iter().map(|field| field.name().clone()).collect();
        let mut file = Self { store, titles, implied: Vec::new(), index: Vec::new() };
        let pandas: Option<Value> =
            schema.metadata().get("pandas").and_then(|text| serde_json::from_str(text).ok());
        for level in pandas.iter().filter_map(|pandas| pandas["index_columns"].as_array()).flatten() {
            let [start, stop, step] = ["start", "stop", "step"].map(|key| level[key].as_i64().unwrap_or(0));
            // A table that was filtered since keeps a range that no longer fits it.
            let fits =
                || i128::from(stop) - i128::from(start) == file.store.rows() as i128 * i128::from(step);
            let is_range = step != 0 && ((start, step) == (0, 1) || fits());
            if is_range {
                file.index.push(file.titles.len());
                file.imply(level["name"].as_str().unwrap_or_default(), Implied::Range { start, step });
            }
            file.index.extend(file.titles.iter().position(|title| Some(&**title) == level.as_str()));
        }
        file.titles.iter_mut().filter(|title| title.starts_with("__index_level_")).for_each(String::clear);
        file.index.retain(|&column| column < file.titles.len());
        file
    }

    fn imply(&mut self, title: &str, values: Implied) {
        if title.is_empty() || !self.titles.iter().any(|own| own == title) {
            self.titles.push(title.into());
            self.implied.push(values);
        }
    }

    /// These `columns`, in batches of at most so many `rows`.
    fn tasks<'a>(&'a self, columns: &'a [usize], rows: usize) -> impl Iterator<Item = Task<'a>> + Send + 'a {
        let width = self.titles.len() - self.implied.len();
        let mut stored = Vec::from_iter(columns.iter().copied().filter(|&column| column < width));
        stored.sort_unstable();
        stored.dedup();
        let runs = self.store.runs(stored.clone(), rows);
        let stored = Arc::new(stored);
        runs.map(move |(mut first, mut batches)| {
            let stored = Arc::clone(&stored);
            let batches = std::iter::from_fn(move || guarded(|| batches.next().transpose()).transpose());
            Box::new(batches.map(move |batch| {
                let (batch, mut arrays) = (batch?, vec![None; self.titles.len()]);
                let own = first..first + batch.num_rows() as i64;
                stored
                    .iter()
                    .zip(batch.columns())
                    .for_each(|(&column, array)| arrays[column] = Some(Arc::clone(array)));
                for &column in columns.iter().filter(|&&column| column >= width) {
                    arrays[column] = Some(match &self.implied[column - width] {
                        Implied::Range { start, step } => Arc::new(Int64Array::from_iter_values(
                            own.clone().map(|row| start.wrapping_add(step.wrapping_mul(row))),
                        )) as ArrayRef,
                        Implied::Constant(value) => {
                            Arc::new(StringArray::from_iter_values(own.clone().map(|_| value)))
                        }
                    });
                }
                first = own.end;
                Ok(Rows::Typed(Batch { arrays, rows: batch.num_rows() }))
            })) as Task
        })
    }
}

impl Store {
    /// The runs of rows that can be decoded independently, each after the number of its first row.
    fn runs(
        &self,
        columns: Vec<usize>,
        rows: usize,
    ) -> Box<dyn Iterator<Item = (i64, Batches<'_>)> + Send + '_> {
        let failed = |error: ArrowError| Box::new(std::iter::once(Err(error))) as Batches;
        let mut batches: Batches = match self {
            Self::Parquet(bytes, metadata) => {
                let groups = metadata.metadata().row_groups().iter().enumerate();
                return Box::new(groups.scan(0i64, move |next, (group, own)| {
                    let reader =
                        ParquetRecordBatchReaderBuilder::new_with_metadata(bytes.clone(), metadata.clone())
                            .with_projection(ProjectionMask::roots(
                                metadata.parquet_schema(),
                                columns.iter().copied(),
                            ))
                            .with_row_groups(vec![group])
                            .with_batch_size(rows);
                    let batches =
                        reader.build().map_or_else(|error| failed(error.into()), |reader| Box::new(reader));
                    Some((std::mem::replace(next, next.wrapping_add(own.num_rows())), batches))
                }));
            }
            Self::Ipc(bytes) => ipc(bytes, Some(columns)).map_or_else(failed, |own| own.1),
            Self::Memory(batches) => Box::new(batches.iter().map(move |batch| batch.project(&columns))),
        };
        let decode = move || {
            guarded(|| batches.next().transpose())
                .map_err(|fault| ArrowError::IpcError(fault.message))
                .transpose()
        };
        let slices = std::iter::from_fn(decode).flat_map(move |batch| match batch {
            Ok(batch) => Vec::from_iter(
                (0..batch.num_rows())
                    .step_by(rows)
                    .map(|at| Ok(batch.slice(at, rows.min(batch.num_rows() - at)))),
            ),
            Err(error) => vec![Err(error)],
        });
        Box::new(slices.scan(0, |next, slice| {
            let first =
                std::mem::replace(next, *next + slice.as_ref().map_or(0, RecordBatch::num_rows) as i64);
            Some((first, Box::new(std::iter::once(slice)) as Batches))
        }))
    }

    fn rows(&self) -> usize {
        self.runs(Vec::new(), BATCH)
            .flat_map(|run| run.1)
            .map_while(Result::ok)
            .map(|batch| batch.num_rows())
            .sum()
    }

    /// Whether it ends where a file does. Values can look like the end of a stream.
    fn is_whole(&self) -> bool {
        self.runs(Vec::new(), BATCH).flat_map(|run| run.1).all(|batch| batch.is_ok())
    }
}

/// The length of the blocks that the footer of an Arrow file lists.
fn listed_bytes(file: &[u8]) -> Option<usize> {
    let (rest, &end) = file.split_last_chunk()?;
    let footer = rest.get(rest.len().checked_sub(read_footer_length(end).ok()?)?..)?;
    let footer = arrow_ipc::root_as_footer(footer).ok()?;
    let blocks = footer.recordBatches().into_iter().chain(footer.dictionaries()).flatten();
    let mut lengths = blocks.flat_map(|block| [block.metaDataLength().into(), block.bodyLength()]);
    lengths.try_fold(0usize, |sum, len| sum.checked_add(len.try_into().ok()?))
}

fn ipc(bytes: &Bytes, columns: Option<Vec<usize>>) -> Result<(SchemaRef, Batches<'static>), ArrowError> {
    let content = Cursor::new(bytes.clone());
    if bytes.starts_with(b"ARROW1") {
        // The reader would allocate whatever the footer says.
        if listed_bytes(bytes).is_none_or(|len| len > bytes.len()) {
            return Err(ArrowError::IpcError("its footer does not fit it".into()));
        }
        return FileReader::try_new(content, columns)
            .map(|reader| (reader.schema(), Box::new(reader) as Batches));
    }
    // A stream needs no end mark, but its messages are whole words.
    if !bytes.len().is_multiple_of(8) {
        return Err(ArrowError::IpcError("it ends within a message".into()));
    }
    StreamReader::try_new(content, columns).map(|reader| (reader.schema(), Box::new(reader) as Batches))
}
