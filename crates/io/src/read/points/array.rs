//! Points in a `.npy` file.

use std::sync::Arc;

use bytemuck::Pod;
use eigencut_points::{Coordinates, Points};
use eigencut_runtime::{Buffer, Frozen};
use npyz::Order;

use super::{LoadedPoints, every_column};
use crate::read::ReadOptions;
use crate::read::error::Fault;
use crate::read::input::Input;
use crate::read::npy::Array;

pub fn read(input: Input, options: &ReadOptions) -> Result<LoadedPoints, Fault> {
    every_column(options)?;
    let bytes = input.into_bytes()?;
    let array = Array::open(&bytes[..])?;
    let shape = match *array.header.shape() {
        [rows] => [rows, 1],
        [rows, columns] => [rows, columns],
        ref shape => {
            return Err(Fault::new(format!(
                "the array has the shape {shape:?}; reshape it to one row for each point"
            )));
        }
    };
    if shape[0].saturating_mul(shape[1]) > array.rest.len() as u64 {
        return Err(Fault::new("the array is cut off"));
    }
    let shape = shape.map(|side| side as usize);
    let coordinates = match &*array.kind() {
        "f8" | "i4" | "u4" | "i8" | "u8" => {
            Coordinates::Double(by_rows(&bytes, array, shape, "f8", |value| value)?)
        }
        _ => Coordinates::Single(by_rows(&bytes, array, shape, "f4", |value| value as f32)?),
    };
    Ok(LoadedPoints::numbered(Points::new(coordinates, shape[1])?, 0, vec!["NumPy array".into()]))
}

/// An array that is of this `kind` and in rows already is not copied.
fn by_rows<T: Pod + Send + Sync>(
    bytes: &Frozen<u8>,
    array: Array<&[u8]>,
    [rows, columns]: [usize; 2],
    kind: &str,
    convert: impl Fn(f64) -> T,
) -> Result<Frozen<T>, Fault> {
    let (start, order) = (bytes.len() - array.rest.len(), array.header.order());
    let stored = bytemuck::try_cast_slice::<u8, T>(array.rest).is_ok_and(|all| all.len() == rows * columns);
    let values = if stored && array.kind() == kind && !array.is_swapped() {
        Frozen::within(Arc::new(bytes.clone()), |bytes| bytemuck::cast_slice(&bytes[start..]))
    } else {
        array.numbers(convert)?.into()
    };
    Ok(match order {
        Order::C => values,
        Order::Fortran => {
            Buffer::from_fn(values.len(), |at| values[at % columns * rows + at / columns]).into()
        }
    })
}
