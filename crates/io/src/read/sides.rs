//! Which nodes occur as sources and which as targets, and making two sets of nodes of them.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use eigencut_graph::{BuildError, MAX_NODES, Names};
use eigencut_runtime::Context;
use rayon::prelude::*;

use super::numbering::{set_bit, union};

pub struct Sides {
    /// A bit for each node that occurs as a source, and as a target.
    bits: [Vec<u64>; 2],
    /// The rows that have the same id twice.
    pub loops: usize,
}

impl Sides {
    /// `pieces` hold the two ends of each edge in turn, as indices below `nodes`.
    pub fn of(pieces: &[&mut [u32]], nodes: usize, team: &Context) -> Self {
        let bits = [(); 2].map(|()| Vec::from_iter((0..nodes.div_ceil(64)).map(|_| AtomicU64::new(0))));
        let mark = |&[source, target]: &[u32; 2]| {
            set_bit(&bits[0], source);
            set_bit(&bits[1], target);
            usize::from(source == target)
        };
        let loops = pieces.par_iter().map(|piece| piece.as_chunks().0.iter().map(mark).sum::<usize>()).sum();
        Self {
            bits: bits.map(|bits| union(bits.iter().map(|word| word.load(Relaxed)).collect(), team)),
            loops: team.count(loops),
        }
    }

    /// The nodes on both sides, over those on either.
    pub fn overlap(&self) -> f64 {
        let count = |join: fn(u64, u64) -> u64| {
            self.bits[0]
                .iter()
                .zip(&self.bits[1])
                .map(|(&a, &b)| f64::from(join(a, b).count_ones()))
                .sum::<f64>()
        };
        count(|a, b| a & b) / count(|a, b| a | b).max(1.0)
    }

    /// Puts `L` before the sources' names and `R` before the targets'. The first `declared` nodes of each side are kept
    /// even without edges.
    pub fn separate(
        &self,
        pieces: &mut [&mut [u32]],
        names: &Names,
        declared: [usize; 2],
    ) -> Result<Names, BuildError> {
        let (names, nodes) = names.with_sides(|side, node| {
            node < declared[side] || self.bits[side][node / 64] >> (node % 64) & 1 == 1
        });
        if names.len() > MAX_NODES {
            return Err(BuildError::TooManyNodes);
        }
        pieces.par_iter_mut().for_each(|piece| {
            piece.as_chunks_mut().0.iter_mut().for_each(|[row, column]| {
                (*row, *column) = (nodes[0][*row as usize], nodes[1][*column as usize])
            });
        });
        Ok(names)
    }
}
