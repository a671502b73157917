//! An approximate Cholesky factor of K = bound·I − A, with about as many entries as A (Kyng and Sachdeva; Gao, Kyng and
//! Spielman).
//!
//! With the smooth vector s, diag(s)·K·diag(s) is a Laplacian plus a diagonal that is not negative. Eliminating a row
//! joins its neighbours in a clique. Here a random tree takes the clique's place, with the same weights on average. That
//! is exact for up to two neighbours, and it never parts a component, so trees and hubs need no care of their own.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::substitute::{Inverse, Schedule};
use crate::SparseMatrix;

/// K is singular for a Laplacian, so its diagonal grows by this share.
const LIFT: f64 = 1e-13;
/// The smooth vector may keep this share of the diagonal in K. Beyond it, the wanted vectors are not like that one.
const SMOOTH: f64 = 0.05;
/// In each round, the rows in this lowest share by degree may go.
const LOWEST: f64 = 0.3;
const LIVE: u32 = u32::MAX;

/// What is left of the matrix.
struct Schur {
    /// Each row's neighbours and the weights of its ties. Some come twice, and some have been eliminated.
    ties: Vec<Vec<(u32, f32)>>,
    /// How many of those ties are to live rows.
    degrees: Vec<u32>,
    /// What each diagonal entry has beyond the sum of its ties.
    excess: Vec<f64>,
    /// The column of the factor that each row became.
    places: Vec<u32>,
    /// Scratch space for the running sums of one row's weights.
    sums: Vec<f64>,
}

/// About (bound·I − matrix)⁻¹, or `None` if that matrix is not of this kind.
pub fn approximate_inverse(
    matrix: &SparseMatrix<f64>,
    bound: f64,
    smooth: &[f64],
    seed: u64,
) -> Option<Inverse> {
    let mut schur = Schur::new(matrix, bound, smooth)?;
    let (mut random, mut ties) = (Xoshiro256PlusPlus::seed_from_u64(seed), Vec::new());
    let (mut order, mut starts, mut rows, mut values) = (Vec::new(), vec![0], Vec::new(), Vec::new());
    // Rows of low degree go first. Those of one round are not neighbours, which keeps the sampling errors from piling up.
    let (mut live, mut touched) = (Vec::from_iter(0..smooth.len() as u32), vec![0; smooth.len()]);
    let mut round = 0u32;
    while !live.is_empty() {
        round += 1;
        let mut degrees = Vec::from_iter(
            live.iter().step_by(1 + live.len() / 1024).map(|&row| schur.degrees[row as usize]),
        );
        let rank = (LOWEST * degrees.len() as f64) as usize;
        let most = *degrees.select_nth_unstable(rank).1;
        live.retain(|&row| {
            if schur.degrees[row as usize] > most.max(2) || touched[row as usize] == round {
                return true;
            }
            schur.places[row as usize] = order.len() as u32;
            order.push(row);
            let root = schur.eliminate(row as usize, &mut ties, &mut random).sqrt();
            for (other, entry) in
                [(row, root)].into_iter().chain(ties.iter().map(|tie| (tie.0, -f64::from(tie.1) / root)))
            {
                touched[other as usize] = round;
                rows.push(other);
                values.push(entry / smooth[other as usize]);
            }
            starts.push(rows.len());
            false
        });
    }
    u32::try_from(rows.len()).ok()?;
    rows.iter_mut().for_each(|row| *row = schur.places[*row as usize]);
    Some(Inverse::new(Schedule::of_columns(order, schur.places, &starts, rows), values.into()))
}

impl Schur {
    fn new(matrix: &SparseMatrix<f64>, bound: f64, smooth: &[f64]) -> Option<Self> {
        let (mut ties, mut excess, mut trace) = (Vec::new(), Vec::new(), 0.0);
        for (row, &scale) in smooth.iter().enumerate() {
            let mut own = Vec::with_capacity(2 * matrix.csr().range(row).len());
            let (mut diagonal, mut total) = (bound * scale * scale, 0.0);
            for (other, value) in matrix.csr().entries(row) {
                let weight = value * (scale * smooth[other]);
                if other == row {
                    diagonal -= weight;
                } else if weight < 0.0 {
                    return None;
                } else {
                    own.push((other as u32, (weight as f32).max(f32::MIN_POSITIVE)));
                    total += weight;
                }
            }
            trace += diagonal;
            ties.push(own);
            excess.push((diagonal - total).max(LIFT * scale * scale));
        }
        let (degrees, places) = (ties.iter().map(|own| own.len() as u32).collect(), vec![LIVE; smooth.len()]);
        (excess.iter().sum::<f64>() <= SMOOTH * trace).then_some(Self {
            ties,
            degrees,
            excess,
            places,
            sums: Vec::new(),
        })
    }

    /// Takes out a row. Leaves its `ties` to the others, lightest first, and returns its diagonal entry.
    fn eliminate(&mut self, row: usize, ties: &mut Vec<(u32, f32)>, random: &mut Xoshiro256PlusPlus) -> f64 {
        ties.clear();
        ties.extend(
            std::mem::take(&mut self.ties[row]).into_iter().filter(|tie| self.places[tie.0 as usize] == LIVE),
        );
        ties.iter().for_each(|tie| self.degrees[tie.0 as usize] -= 1);
        ties.sort_unstable_by_key(|tie| tie.0);
        ties.dedup_by(|tie, kept| {
            tie.0 == kept.0 && {
                kept.1 += tie.1;
                true
            }
        });
        ties.sort_unstable_by_key(|tie| tie.1.to_bits());

        // Each neighbour is joined to one of the heavier ones, drawn by weight, and the tie stands for all of those.
        let mut total = 0.0;
        self.sums.clear();
        self.sums.extend(ties.iter().map(|tie| {
            total += f64::from(tie.1);
            total
        }));
        let pivot = total + self.excess[row];
        for (index, &(one, weight)) in ties.iter().enumerate() {
            let (share, heavier) = (f64::from(weight) / pivot, total - self.sums[index]);
            self.excess[one as usize] += share * self.excess[row];
            if index + 1 < ties.len() {
                let drawn = self.sums[index] + heavier * random.random::<f64>();
                let other = ties
                    [index + 1 + self.sums[index + 1..ties.len() - 1].partition_point(|&sum| sum <= drawn)]
                .0;
                self.join(one, other, (share * heavier) as f32);
            }
        }
        pivot
    }

    fn join(&mut self, one: u32, other: u32, weight: f32) {
        for (from, to) in [(one as usize, other), (other as usize, one)] {
            let ties = &mut self.ties[from];
            // Dropping dead ties is cheaper than growing, if they are many.
            if ties.len() == ties.capacity() && 2 * self.degrees[from] as usize <= ties.len() {
                ties.retain(|tie| self.places[tie.0 as usize] == LIVE);
            }
            ties.push((to, weight.max(f32::MIN_POSITIVE)));
            self.degrees[from] += 1;
        }
    }
}
