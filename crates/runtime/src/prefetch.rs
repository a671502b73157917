//! Asking for memory before it is needed.

#![allow(unsafe_code)]

/// How many cache lines ahead a stream of random reads asks for them. The processor's own window is much shorter.
pub const LOOKAHEAD: usize = 256;

/// Starts to bring `values[index]` into the second-level cache. An index out of bounds does no harm.
#[inline(always)]
pub fn prefetch<T>(values: &[T], index: usize) {
    let address = values.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is a hint. It reads nothing into the program and cannot fault.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
