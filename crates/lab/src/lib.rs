//! Experiments on spectral methods. Each calls eigencut's own generator, solver and metrics, saves its trials as
//! they finish, and writes a table and plots. [`portrait`] draws one clustering with the same plotting code.

mod experiment;
mod experiments;
mod layout;
mod matrix;
pub mod parse;
mod plot;
pub mod portrait;
mod statistics;
mod store;

pub use experiment::Error;
pub use experiments::Named;
