//! Clustering, its operators and its metrics, linked as one test program.

mod eigenvalues;
mod graphs;
mod groups;
mod metrics;
mod sketch;
