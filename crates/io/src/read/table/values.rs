//! Arrow's values as numbers and as text.

use std::io::Write;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type};
use arrow_array::{Array, ArrayRef, LargeStringArray, StringArray, downcast_integer_array};
use arrow_cast::cast;
use arrow_cast::display::ArrayFormatter;
use arrow_schema::{ArrowError, DataType};
use rayon::prelude::*;

use super::frame::guarded;
use super::{Cell, Column, Kind};
use crate::attributes::Type;
use crate::read::error::Fault;

/// Some rows of a table, with an array for each column that was asked for.
pub struct Batch {
    pub arrays: Vec<Option<ArrayRef>>,
    pub rows: usize,
}

/// The cells of one column, end to end.
pub enum Values {
    Text {
        bytes: Vec<u8>,
        ends: Vec<usize>,
    },
    /// Strings that need no copy, as none is missing.
    Strings(StringArray),
    LargeStrings(LargeStringArray),
    Number(Vec<f64>),
    Lists {
        numbers: Vec<f64>,
        ends: Vec<usize>,
    },
}

impl Batch {
    /// Each column is spelled out, unless it is among the `numbers` and is stored as such.
    pub fn values(&self, numbers: &[usize]) -> Result<Vec<Values>, Fault> {
        let mut is_wanted = vec![false; self.arrays.len()];
        numbers.iter().for_each(|&column| is_wanted[column] = true);
        let convert = |(array, is_wanted): (&Option<ArrayRef>, bool)| match array {
            None => Ok(Values::Number(Vec::new())),
            Some(array) if is_wanted && is_number(array.data_type()) => reals(array).map(Values::Number),
            Some(array) if is_wanted && listed(array.data_type()).is_some_and(is_number) => lists(array),
            Some(array) => spelled(array),
        };
        guarded(|| self.arrays.iter().zip(is_wanted).map(convert).collect())
    }
}

impl Values {
    #[inline(always)]
    pub fn get(&self, row: usize) -> Cell<'_> {
        match self {
            Self::Text { bytes, ends } => Cell::Text(&bytes[ends[row]..ends[row + 1]]),
            Self::Strings(array) => Cell::Text(array.value(row).as_bytes()),
            Self::LargeStrings(array) => Cell::Text(array.value(row).as_bytes()),
            Self::Number(numbers) => Cell::Numbers(&numbers[row..=row]),
            Self::Lists { numbers, ends } => Cell::Numbers(&numbers[ends[row]..ends[row + 1]]),
        }
    }
}

/// The columns with these titles whose first rows are in the `batches`. Strings are judged as text is, since whole files are
/// stored as strings for want of a schema.
pub fn columns(titles: &[String], batches: &[Batch]) -> Result<Vec<Column>, Fault> {
    let column = |(position, title): (usize, &String)| {
        let (mut cells, mut longest, mut stored) = (Vec::new(), 0, &DataType::Null);
        for array in batches.iter().filter_map(|batch| batch.arrays[position].as_ref()) {
            stored = plain(array.data_type());
            let values = if listed(stored).is_some_and(is_number) { lists(array) } else { spelled(array) }?;
            cells.extend((0..array.len()).map(|row| match values.get(row) {
                Cell::Text(text) => super::records::trimmed(text).to_vec(),
                Cell::Numbers(numbers) => {
                    longest = numbers.len().max(longest);
                    Vec::new()
                }
            }));
        }
        let mut column = Column::new(Some(title.as_bytes()), cells);
        let (kind, declared) = match stored {
            DataType::Boolean => (Kind::Number, Type::Boolean),
            _ if stored.is_integer() => (Kind::Number, Type::Integer),
            _ if is_number(stored) => (Kind::Number, Type::Real),
            _ if longest > 0 => (Kind::Numbers(longest), Type::Text),
            _ if stored.is_nested() => (Kind::Nested, Type::Text),
            _ if stored.is_temporal() => (Kind::Time, Type::Text),
            _ => (column.kind, Type::Text),
        };
        (column.kind, column.declared) = (kind, Some(declared));
        column.is_single = *listed(stored).unwrap_or(stored) == DataType::Float32;
        Ok(column)
    };
    guarded(|| titles.par_iter().enumerate().map(column).collect::<Result<_, ArrowError>>())
}

fn plain(stored: &DataType) -> &DataType {
    if let DataType::Dictionary(_, values) = stored { values } else { stored }
}

fn is_number(stored: &DataType) -> bool {
    plain(stored).is_numeric() || *plain(stored) == DataType::Boolean
}

/// The type of a list's items.
fn listed(stored: &DataType) -> Option<&DataType> {
    match stored {
        DataType::List(item) | DataType::LargeList(item) | DataType::FixedSizeList(item, _) => {
            Some(item.data_type())
        }
        _ => None,
    }
}

/// Missing numbers are NaN.
pub fn reals(array: &dyn Array) -> Result<Vec<f64>, ArrowError> {
    fn widen<T: Copy + Into<i128>>(values: &[T]) -> Vec<f64> {
        values
            .iter()
            .map(|&value| {
                i64::try_from(value.into()).map_or_else(|_| value.into() as f64, |value| value as f64)
            })
            .collect()
    }
    let mut values = downcast_integer_array!(
        array => widen(array.values()),
        DataType::Float32 => array.as_primitive::<Float32Type>().values().iter().map(|&value| value.into()).collect(),
        DataType::Float64 => array.as_primitive::<Float64Type>().values().to_vec(),
        _ => return reals(&cast(array, &DataType::Float64)?),
    );
    let nulls = array.nulls().filter(|nulls| nulls.null_count() > 0);
    nulls
        .into_iter()
        .flatten()
        .zip(&mut values)
        .filter(|own| !own.0)
        .for_each(|(_, value)| *value = f64::NAN);
    Ok(values)
}

fn lists(array: &dyn Array) -> Result<Values, ArrowError> {
    let (mut numbers, mut ends) = (Vec::new(), vec![0]);
    for row in 0..array.len() {
        let list = match array.data_type() {
            DataType::List(_) => array.as_list::<i32>().value(row),
            DataType::LargeList(_) => array.as_list::<i64>().value(row),
            _ => array.as_fixed_size_list().value(row),
        };
        numbers.extend(if array.is_valid(row) { reals(&list)? } else { Vec::new() });
        ends.push(numbers.len());
    }
    Ok(Values::Lists { numbers, ends })
}

fn spelled(array: &dyn Array) -> Result<Values, ArrowError> {
    match array.data_type() {
        DataType::Utf8 if array.null_count() == 0 => return Ok(Values::Strings(array.as_string().clone())),
        DataType::LargeUtf8 if array.null_count() == 0 => {
            return Ok(Values::LargeStrings(array.as_string().clone()));
        }
        // Times are stored in UTC, and naming their zone would need a database of zones.
        DataType::Timestamp(unit, Some(zone)) if !zone.starts_with(['+', '-']) => {
            return spelled(&cast(array, &DataType::Timestamp(*unit, Some("+00:00".into())))?);
        }
        _ => {}
    }
    let (spell, nulls) = (speller(array)?, array.logical_nulls());
    let (mut bytes, mut ends) = (Vec::new(), Vec::with_capacity(array.len() + 1));
    ends.push(0);
    for row in 0..array.len() {
        if nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)) {
            spell(row, &mut bytes);
        }
        ends.push(bytes.len());
    }
    Ok(Values::Text { bytes, ends })
}

/// Appends the text of one row's value.
type Speller<'a> = Box<dyn Fn(usize, &mut Vec<u8>) + 'a>;

fn speller<'a>(array: &'a dyn Array) -> Result<Speller<'a>, ArrowError> {
    fn of<'a, A>(array: &'a A, spell: impl Fn(&A, usize, &mut Vec<u8>) + 'a) -> Speller<'a> {
        Box::new(move |row, text| spell(array, row, text))
    }
    // A whole number is the same id as an integer, and pandas has NaN for a missing one.
    fn real(text: &mut Vec<u8>, value: impl std::fmt::Display, is_nan: bool) {
        _ = (!is_nan).then(|| write!(text, "{value}"));
    }
    Ok(downcast_integer_array!(
        array => of(array, |array, row, text| text.extend(itoa::Buffer::new().format(array.value(row)).as_bytes())),
        DataType::Float32 => of(array.as_primitive::<Float32Type>(), |array, row, text| real(text, array.value(row), array.value(row).is_nan())),
        DataType::Float64 => of(array.as_primitive::<Float64Type>(), |array, row, text| real(text, array.value(row), array.value(row).is_nan())),
        DataType::Utf8 => of(array.as_string::<i32>(), |array, row, text| text.extend(array.value(row).as_bytes())),
        DataType::LargeUtf8 => of(array.as_string::<i64>(), |array, row, text| text.extend(array.value(row).as_bytes())),
        DataType::Utf8View => of(array.as_string_view(), |array, row, text| text.extend(array.value(row).as_bytes())),
        DataType::Binary => of(array.as_binary::<i32>(), |array, row, text| binary(text, array.value(row))),
        DataType::LargeBinary => of(array.as_binary::<i64>(), |array, row, text| binary(text, array.value(row))),
        DataType::BinaryView => of(array.as_binary_view(), |array, row, text| binary(text, array.value(row))),
        DataType::FixedSizeBinary(_) => of(array.as_fixed_size_binary(), |array, row, text| binary(text, array.value(row))),
        DataType::Dictionary(..) => {
            let dictionary = array.as_any_dictionary();
            let keys = if dictionary.values().is_empty() { Vec::new() } else { dictionary.normalized_keys() };
            let spell = speller(dictionary.values())?;
            Box::new(move |row, text: &mut Vec<u8>| spell(keys[row], text))
        }
        _ => {
            let formatter = ArrayFormatter::try_new(array, &Default::default())?;
            Box::new(move |row, text: &mut Vec<u8>| _ = write!(text, "{}", formatter.value(row)))
        }
    ))
}

/// Bytes that spell a name are that name. Sixteen others are a UUID, and any other number of them `0x` and their digits.
fn binary(text: &mut Vec<u8>, bytes: &[u8]) {
    if str::from_utf8(bytes).is_ok_and(|name| name == name.trim() && !name.contains(char::is_control)) {
        return text.extend(bytes);
    }
    let is_uuid = bytes.len() == 16;
    text.extend(if is_uuid { &b""[..] } else { b"0x" });
    for (at, byte) in bytes.iter().enumerate() {
        text.extend((is_uuid && matches!(at, 4 | 6 | 8 | 10)).then_some(b'-'));
        text.extend([byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]));
    }
}
