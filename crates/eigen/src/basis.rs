//! Storage for the vectors that a block is multiplied against.

use eigencut_runtime::Buffer;
use faer::{MatMut, MatRef};

use crate::Real;

/// Long vectors stored one after another, so that those not yet in use take no memory.
pub struct Basis<T> {
    values: Buffer<T>,
    pub rows: usize,
    stride: usize,
}

impl<T: Real> Basis<T> {
    pub fn new(rows: usize, capacity: usize) -> Self {
        // An odd number of cache lines, lest all the columns compete for the same cache sets.
        let line = 64 / size_of::<T>();
        let stride = (rows.div_ceil(line) | 1) * line;
        Self { values: Buffer::zeroed(stride * capacity), rows, stride }
    }

    pub fn first(&self, columns: usize) -> MatRef<'_, T> {
        MatRef::from_column_major_slice_with_stride(&self.values, self.rows, columns, self.stride)
    }

    pub fn first_mut(&mut self, columns: usize) -> MatMut<'_, T> {
        MatMut::from_column_major_slice_with_stride_mut(&mut self.values, self.rows, columns, self.stride)
    }
}
