//! The last resort where an estimate fell short: Rust aborts when an allocation fails, and a program can do better.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    static HANDLER: Cell<Option<fn() -> !>> = const { Cell::new(None) };
}

/// Says what this thread does, in place of aborting, when the [`Guarded`] allocator runs out. It must not panic.
pub fn on_exhaustion(handler: fn() -> !) {
    HANDLER.set(Some(handler));
}

/// The system's allocator, for use as a program's `#[global_allocator]`.
pub struct Guarded;

#[inline(always)]
fn checked(memory: *mut u8) -> *mut u8 {
    if memory.is_null()
        && let Some(handler) = HANDLER.take()
    {
        handler();
    }
    memory
}

// SAFETY: every call goes to the system's allocator as it is, and a handler does not unwind.
unsafe impl GlobalAlloc for Guarded {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract is the same.
        checked(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        checked(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        checked(unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(memory, layout) }
    }
}
