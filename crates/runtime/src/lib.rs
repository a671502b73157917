//! What every stage of eigencut stands on: large arrays, loops whose results do not depend on the number
//! of threads, and the [`Context`] that carries progress, cancellation and the team.

mod accumulator;
mod buffer;
mod context;
mod csr;
pub mod memory;
pub mod parallel;
mod prefetch;
mod random;
mod rows;
mod team;

pub use accumulator::{Accumulator, Accumulators};
pub use buffer::{Buffer, Frozen};
pub use context::{Context, Monitor, Stopped};
pub use csr::{Csr, first_where};
pub use prefetch::{LOOKAHEAD, prefetch};
pub use random::{keyed_bits, keyed_uniform};
pub use rows::write_rows;
pub use team::{Gathered, Received, Team};

/// Runs `kernel` compiled for the widest vector instructions that this processor has.
///
/// Only code that is inlined into the closure benefits, so mark the closure and what it calls
/// `#[inline(always)]`.
#[inline(always)]
pub fn vectorized<R>(kernel: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(kernel)
}

/// Goes in a loop whose body is a vector operation already. Without it the compiler would vectorise across the
/// iterations, with gathers and shuffles, instead of within each.
#[inline(always)]
pub fn one_at_a_time() {
    std::hint::black_box(());
}
