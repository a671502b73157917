//! Experiments on spectral methods. Each calls eigencut's own generator, solver and metrics, saves its trials as
//! they finish, and writes a table and plots.

mod experiment;
mod experiments;
mod matrix;
pub mod parse;
mod store;

pub use experiment::Error;
pub use experiments::Named;
