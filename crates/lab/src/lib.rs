//! Experiments on spectral methods. Each calls eigencut's own generator, solver and metrics, saves its trials as
//! they finish, and writes a table and plots.

mod belief;
mod error;
mod experiment;
mod experiments;
mod files;
mod matrix;
mod methods;
pub mod parse;
mod store;

pub use error::Error;
pub use experiment::Outcome;
pub use experiments::Request;
