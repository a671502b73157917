//! The last resort where an estimate fell short: Rust aborts when an allocation fails, and a program can do better.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// What a thread does when memory has run out, and whether it may unwind. If it returns, the allocation is tried again.
type Handler = fn(bool);

thread_local! {
    static HANDLER: Cell<Option<Handler>> = const { Cell::new(None) };
}

/// Says what this thread does, in place of aborting, when the [`Guarded`] allocator or a [`Buffer`](crate::Buffer) runs out.
pub fn on_exhaustion(handler: Handler) {
    HANDLER.set(Some(handler));
}

/// Calls this thread's handler, if it has one.
pub(crate) fn exhausted(may_unwind: bool) -> bool {
    HANDLER.get().map(|handler| handler(may_unwind)).is_some()
}

/// The system's allocator, for use as a program's `#[global_allocator]`.
pub struct Guarded;

#[inline(always)]
fn retried(allocate: impl Fn() -> *mut u8) -> *mut u8 {
    loop {
        let memory = allocate();
        if !memory.is_null() || !exhausted(false) {
            return memory;
        }
    }
}

// SAFETY: every call goes to the system's allocator as it is, and a handler is told not to unwind.
unsafe impl GlobalAlloc for Guarded {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is the same.
        retried(|| unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        retried(|| unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        retried(|| unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(memory, layout) }
    }
}
