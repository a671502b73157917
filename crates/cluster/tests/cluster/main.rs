//! Clustering and its operators, linked as one test program.

mod blemishes;
mod components;
mod confidence;
mod crowded;
mod eigenvalues;
mod graphs;
mod groups;
mod invariance;
mod kinds;
mod levels;
mod notices;
mod points;
mod running;
mod sketch;
