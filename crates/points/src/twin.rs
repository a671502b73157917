//! The Gaussian twin of some points: as many points with the same covariance, and with no other structure.
//!
//! Each of its points is a mixture of all the given ones. The mixing is a rotation, and is applied to their inner products, so
//! its cost does not depend on the number of dimensions.

use eigencut_graph::Graph;
use eigencut_runtime::keyed_bits;
use faer::Mat;

use crate::search::{Nearest, Neighbor};
use crate::{Cloud, Error, NeighborOptions, kernel};

impl Cloud {
    /// The neighbour graph of these points, and that of their Gaussian twin.
    pub fn graph_and_twin(&self, points: &[u32]) -> Result<[Graph; 2], Error> {
        let mut gram = self.rows(points).gram();
        let own = graph(&gram)?;
        mix_columns(&mut gram);
        gram = gram.transpose().to_owned();
        mix_columns(&mut gram);
        Ok([own, graph(&gram)?])
    }
}

/// Turns random pairs of columns by 45°, until each is a mixture of all (Kac's walk).
fn mix_columns(matrix: &mut Mat<f32>) {
    let mut order = Vec::from_iter(0..matrix.ncols());
    for round in 0..=matrix.ncols().ilog2() {
        order.sort_by_cached_key(|&column| keyed_bits(round.into(), column));
        for &[a, b] in order.as_chunks().0 {
            let (a, b) = matrix.as_mut().two_cols_mut(a, b);
            faer::zip!(a, b).for_each(|faer::unzip!(a, b)| {
                (*a, *b) =
                    (std::f32::consts::FRAC_1_SQRT_2 * (*a + *b), std::f32::consts::FRAC_1_SQRT_2 * (*a - *b))
            });
        }
    }
}

fn graph(gram: &Mat<f32>) -> Result<Graph, Error> {
    let count = gram.ncols();
    let squares = Vec::from_iter((0..count).map(|point| gram[(point, point)]));
    let nearest =
        Nearest::from_fn(count, count.min(NeighborOptions::default().neighbors + 1), |point, list| {
            let (own, products) = (squares[point as usize], gram.col_as_slice(point as usize));
            let others = squares.iter().zip(products).zip(0..);
            let mut all = Vec::from_iter(
                others.map(|((square, product), other)| Neighbor::new(other, own + square - 2.0 * product)),
            );
            all.select_nth_unstable(list.len() - 1);
            list.copy_from_slice(&all[..list.len()]);
            list.sort_unstable();
        });
    let reaches = nearest.map(|point| kernel::reach(nearest.list(point), count));
    Ok(kernel::graph(nearest, |point, other| {
        kernel::weight(other.distance(), reaches[point as usize].midpoint(reaches[other.point() as usize]))
    })?)
}
