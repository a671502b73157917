//! Data frames, as Arrow's arrays.

#![allow(unsafe_code)]

use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::ffi_stream::RecordBatchStreamReader;
use arrow_array::types::{Float32Type, Float64Type, Int64Type, UInt64Type};
use arrow_array::{
    ArrayRef, ArrowPrimitiveType, BooleanArray, DictionaryArray, Int32Array, LargeBinaryArray,
    LargeListArray, LargeStringArray, PrimitiveArray, RecordBatch, RecordBatchReader,
};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{ArrowError, Field};
use eigencut::Context;
use eigencut::graph::read::{self, Contents, ReadError};
use eigencut::points::Coordinates;
use numpy::{IntoPyArray, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use pyo3::types::PyCapsule;

use crate::errors::{self, invalid};
use crate::graph::room_for;
use crate::job;
use crate::options::Keywords;

#[derive(FromPyObject)]
pub enum Source {
    Frame(Py<Frame>),
    File(PathBuf),
}

/// A column of pandas, which has no Arrow without PyArrow.
#[derive(FromPyObject)]
pub enum Column<'py> {
    Double(PyReadonlyArray1<'py, f64>),
    Single(PyReadonlyArray1<'py, f32>),
    Signed(PyReadonlyArray1<'py, i64>),
    Unsigned(PyReadonlyArray1<'py, u64>),
    Truth(PyReadonlyArray1<'py, bool>),
    /// The position of each row's value among the distinct ones, or −1.
    Coded(PyReadonlyArray1<'py, i32>, Bound<'py, PyAny>),
    /// The length of each row's list, and all their items.
    Lists(PyReadonlyArray1<'py, usize>, Bound<'py, PyAny>),
    Text(Vec<PyBackedStr>),
    Bytes(Vec<PyBackedBytes>),
}

impl Column<'_> {
    fn copy(&self) -> PyResult<ArrayRef> {
        fn numbers<T: ArrowPrimitiveType<Native: numpy::Element>>(
            values: &PyReadonlyArray1<T::Native>,
        ) -> PyResult<ArrayRef> {
            Ok(Arc::new(PrimitiveArray::<T>::new(room_for(values.as_slice()?)?.to_vec().into(), None)))
        }
        Ok(match self {
            Self::Double(values) => numbers::<Float64Type>(values)?,
            Self::Single(values) => numbers::<Float32Type>(values)?,
            Self::Signed(values) => numbers::<Int64Type>(values)?,
            Self::Unsigned(values) => numbers::<UInt64Type>(values)?,
            Self::Truth(values) => Arc::new(BooleanArray::from(values.to_vec()?)),
            Self::Text(values) => Arc::new(LargeStringArray::from_iter_values(values)),
            Self::Bytes(values) => Arc::new(LargeBinaryArray::from_iter_values(values)),
            Self::Coded(codes, values) => {
                let codes = Int32Array::from_iter(
                    room_for(codes.as_slice()?)?.iter().map(|&code| (code >= 0).then_some(code)),
                );
                Arc::new(
                    DictionaryArray::try_new(codes, values.extract::<Column>()?.copy()?).map_err(invalid)?,
                )
            }
            Self::Lists(lengths, items) => {
                let items = items.extract::<Column>()?.copy()?;
                let field = Arc::new(Field::new_list_field(items.data_type().clone(), true));
                let offsets = OffsetBuffer::from_lengths(lengths.as_slice()?.iter().copied());
                Arc::new(LargeListArray::try_new(field, offsets, items, None).map_err(invalid)?)
            }
        })
    }
}

#[pyclass(frozen, module = "eigencut._native")]
pub struct Frame(pub read::Frame);

/// The titles of other columns, with each row's value.
pub type Attributes = Vec<(String, Vec<Option<Vec<u8>>>)>;

/// A frame's numbers, the columns that they came from, the column of names, and the others.
type Numbers<'py> = (Bound<'py, PyAny>, Vec<usize>, Option<usize>, Attributes);

#[pymethods]
impl Frame {
    /// The last columns are the `index`.
    #[new]
    fn new(columns: Vec<(String, Column)>, index: usize) -> PyResult<Self> {
        let columns = columns
            .iter()
            .map(|(title, column)| Ok((title, column.copy()?, true)))
            .collect::<PyResult<Vec<_>>>()?;
        let batch = RecordBatch::try_from_iter_with_nullable(columns).map_err(invalid)?;
        Ok(Self(read::Frame::new(&batch.schema(), vec![batch], index)))
    }

    /// From what `__arrow_c_stream__` returns.
    #[staticmethod]
    fn of_stream(capsule: &Bound<PyCapsule>) -> PyResult<Self> {
        let stream = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
        // SAFETY: by Arrow's protocol a capsule of that name holds a stream, which this moves out of it.
        let reader = unsafe { RecordBatchStreamReader::from_raw(stream.as_ptr().cast()) }.map_err(invalid)?;
        let (schema, batches) =
            (reader.schema(), reader.collect::<Result<_, ArrowError>>().map_err(invalid)?);
        Ok(Self(read::Frame::new(&schema, batches, 0)))
    }

    fn contents(&self, py: Python, threads: usize) -> PyResult<&'static str> {
        Ok(match self.run(py, threads, |frame, _| frame.contents())? {
            Contents::Edges => "edges",
            Contents::Matrix => "matrix",
            Contents::Square => "square",
            Contents::Points => "points",
            Contents::EdgesOrPoints => "edges or points",
            Contents::MatrixOrPoints => "a matrix or points",
        })
    }

    fn points<'py>(&self, py: Python<'py>, options: Keywords, threads: usize) -> PyResult<Numbers<'py>> {
        let options = options.reading()?;
        to_python(py, self.run(py, threads, move |frame, context| frame.read_points(&options, context))?)
    }

    fn matrix<'py>(&self, py: Python<'py>, threads: usize) -> PyResult<Numbers<'py>> {
        to_python(py, self.run(py, threads, |frame, context| frame.read_matrix(context))?)
    }
}

impl Frame {
    fn run<R: Send + 'static>(
        &self,
        py: Python,
        threads: usize,
        read: impl FnOnce(&read::Frame, &Context) -> Result<R, ReadError> + Send + 'static,
    ) -> PyResult<R> {
        let frame = self.0.clone();
        job::run(py, threads, move |context| read(&frame, context).map_err(errors::of_reading))
    }
}

fn to_python(
    py: Python,
    read::Array { values, width, columns, names, attributes }: read::Array,
) -> PyResult<Numbers> {
    fn array<'py, T: numpy::Element + Copy>(
        py: Python<'py>,
        values: &[T],
        width: usize,
    ) -> PyResult<(Bound<'py, PyAny>, usize)> {
        let rows = values.len() / width.max(1);
        Ok((room_for(values)?.to_vec().into_pyarray(py).reshape([rows, width])?.into_any(), rows))
    }
    let (values, rows) = match &values {
        Coordinates::Single(values) => array(py, values, width),
        Coordinates::Double(values) => array(py, values, width),
    }?;
    let attributes = attributes
        .columns
        .iter()
        .map(|own| (own.name.clone(), (0..rows).map(|row| own.get(row).map(<[u8]>::to_vec)).collect()));
    Ok((values, columns, names, attributes.collect()))
}
