//! Large arrays on huge pages.
//!
//! A sparse product reads rows at random. On ordinary pages nearly every read also misses the TLB, and
//! first touching the memory costs a fault every 4 KB. Page alignment keeps rows within cache lines too.

#![allow(unsafe_code)]

use std::alloc::Layout;
use std::fmt;
use std::ops::{Deref, DerefMut, Range};
use std::ptr::NonNull;
use std::sync::Arc;

use bytemuck::Pod;
use memmap2::MmapMut;
use rayon::prelude::*;

const HUGE_PAGE: usize = 2 << 20;

/// A fixed-length array that starts as zeros. Large ones take memory only where they are touched.
pub struct Buffer<T>(Storage<T>);

enum Storage<T> {
    Heap(Vec<T>),
    Pages { map: MmapMut, bytes: usize },
}

impl<T: Pod> Buffer<T> {
    /// An array of `len` zeros.
    pub fn zeroed(len: usize) -> Self {
        let layout = Layout::array::<T>(len).expect("an array fits the address space");
        let bytes = layout.size();
        let map = || {
            MmapMut::map_anon(bytes.next_multiple_of(HUGE_PAGE))
                .inspect_err(|_| _ = crate::memory::exhausted(true))
        };
        let pages = (bytes >= HUGE_PAGE).then(|| map().ok());
        let Some(map) = pages.flatten() else { return Self(Storage::Heap(bytemuck::zeroed_vec(len))) };
        // Advice only: a kernel without huge pages refuses it, and nothing but speed changes.
        #[cfg(target_os = "linux")]
        let _ = map.advise_range(memmap2::Advice::HugePage, 0, bytes - bytes % HUGE_PAGE);
        Self(Storage::Pages { map, bytes })
    }

    /// An array of `value(index)`, computed in parallel.
    pub fn from_fn(len: usize, value: impl Fn(usize) -> T + Sync) -> Self
    where
        T: Send,
    {
        const RUN: usize = 1 << 14;
        let mut buffer = Self::zeroed(len);
        buffer.par_chunks_mut(RUN).enumerate().for_each(|(run, values)| {
            values.iter_mut().zip(run * RUN..).for_each(|(entry, index)| *entry = value(index));
        });
        buffer
    }

    /// A copy of `values`.
    pub fn copy_of(values: &[T]) -> Self {
        let mut copy = Self::zeroed(values.len());
        copy.copy_from_slice(values);
        copy
    }

    /// Gives back the huge pages that lie within `range`, whose values may then be anything.
    pub fn release(&mut self, range: Range<usize>) {
        let [start, end] = [range.start, range.end.min(self.len())].map(|index| index * size_of::<T>());
        let pages = start.next_multiple_of(HUGE_PAGE)..end - end % HUGE_PAGE;
        #[cfg(unix)]
        if let (Storage::Pages { map, .. }, false) = (&self.0, pages.is_empty()) {
            // SAFETY: nothing borrows the map, and the zeros that these pages may now read as are valid values.
            let _ = unsafe {
                map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, pages.start, pages.len())
            };
        }
    }

    /// Keeps at most the first `len` values.
    pub fn truncate(&mut self, len: usize) {
        self.release(len..self.len());
        match &mut self.0 {
            Storage::Heap(values) => values.truncate(len),
            Storage::Pages { bytes, .. } => *bytes = (*bytes).min(len * size_of::<T>()),
        }
    }
}

impl<T> From<Vec<T>> for Buffer<T> {
    fn from(values: Vec<T>) -> Self {
        Self(Storage::Heap(values))
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match &self.0 {
            Storage::Heap(values) => values,
            Storage::Pages { map, bytes } => bytemuck::cast_slice(&map[..*bytes]),
        }
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.0 {
            Storage::Heap(values) => values,
            Storage::Pages { map, bytes } => bytemuck::cast_slice_mut(&mut map[..*bytes]),
        }
    }
}

impl<T: Pod> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        Self::copy_of(self)
    }
}

impl<T: Pod + fmt::Debug> fmt::Debug for Buffer<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(formatter)
    }
}

/// A read-only array whose clones share its memory, whatever holds that memory.
#[derive(Clone)]
pub struct Frozen<T> {
    values: NonNull<[T]>,
    _owner: Arc<dyn Send + Sync>,
}

// SAFETY: a `Frozen<T>` only hands out `&[T]`, and its owner is `Send + Sync`.
unsafe impl<T: Sync> Send for Frozen<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Frozen<T> {}

impl<T> Frozen<T> {
    /// The part of `owner` that `view` picks.
    pub fn within<O: Send + Sync + 'static>(owner: Arc<O>, view: impl FnOnce(&O) -> &[T]) -> Self {
        Self { values: NonNull::from(view(&owner)), _owner: owner }
    }

    /// A part of the array, which keeps all of it alive.
    pub fn slice(&self, range: Range<usize>) -> Self {
        Self { values: NonNull::from(&self[range]), _owner: Arc::clone(&self._owner) }
    }
}

impl<T: Pod + Send + Sync> From<Buffer<T>> for Frozen<T> {
    fn from(buffer: Buffer<T>) -> Self {
        Self::within(Arc::new(buffer), |buffer| buffer)
    }
}

impl<T: Pod + Send + Sync> From<Vec<T>> for Frozen<T> {
    fn from(values: Vec<T>) -> Self {
        Buffer::from(values).into()
    }
}

impl<T> Deref for Frozen<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the slice was borrowed from the owner, which this `Arc` keeps alive, in place and shared.
        unsafe { self.values.as_ref() }
    }
}

impl<T: PartialEq> PartialEq for Frozen<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: fmt::Debug> fmt::Debug for Frozen<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn releasing_and_truncating_leave_the_other_values() {
        for len in [1000u32, 3_000_000] {
            let values = Vec::from_iter(0..len);
            let (mut buffer, third) = (super::Buffer::copy_of(&values), values.len() / 3);
            buffer.release(1..third);
            buffer.truncate(2 * third);
            assert!(buffer[0] == 0 && buffer[third..] == values[third..2 * third]);
        }
    }
}
