//! A sketch of groups that are close to the noise.
//!
//! In a sparse graph the walk's leading eigenvectors sit on dangling trees, and faint groups never come clear of them. With
//! the diagonal of the Bethe Hessian for masses, the noise ends exactly at 1 and trees stay within it. The vectors are then
//! mixed now and then, so that each holds one direction. A direction that keeps growing is a group, and one that does not
//! shows that there are no more.

use faer::{Mat, Side};

use super::remainder::{PATIENCE, QUIET};
use super::walk::{Walk, WalkInputs, gain};
use super::{Sketch, Sketcher, UNLUCKY, degrees};
use crate::Error;
use crate::assign::{FEW_STARTS, Sample};
use crate::count::NoiseTest;
use crate::refine::{Model, Shape, climb_from};
use crate::spectrum::is_spread;

/// The steps from one look at the directions to the next.
const STRIDE: usize = 4;
/// A direction is clear at this many times the energy of noise. Belief propagation does the rest at less cost.
const CLEAR: f64 = 8.0;
/// The first direction that is not clear may become so if it has grown by this factor since the last look.
const RISE: f64 = 1.1;
/// The most that a direction may have, lest its rounding errors drown the others.
const BRIGHTEST: f64 = 100.0;
/// The least gain in each step of a group that is looked for. That is a signal-to-noise ratio of 1.2.
const LEAST_GAIN: f64 = 1.1;
/// The most groups, which leave one of the 32 vectors to the noise.
pub const MOST_FAINT_GROUPS: usize = 24;

impl Sketcher<'_> {
    /// All the groups above the noise, if they are few and have many nodes. Their number is likely to be `k`.
    pub fn faint(self, test: &NoiseTest, k: Option<usize>) -> Result<Option<Sketch>, Error> {
        let (Self { graph, context, .. }, bethe) = (self, &test.bethe);
        context.begin("sketching", None);
        let masses =
            &Vec::from_iter(bethe.diagonal[graph.owned()].iter().map(|own| (own / bethe.factor) as f32));
        let inputs =
            WalkInputs { graph: &bethe.couplings, degrees: &degrees(&bethe.couplings), masses, context };
        let mut width = k.map_or(8, |k| (k + k / 3).next_power_of_two().max(4));
        loop {
            let (found, sketch) = match width {
                4 => self.faint_with::<4>(inputs, test.threshold, k),
                8 => self.faint_with::<8>(inputs, test.threshold, k),
                16 => self.faint_with::<16>(inputs, test.threshold, k),
                _ => self.faint_with::<32>(inputs, test.threshold, k),
            }?;
            if found < width || width > MOST_FAINT_GROUPS {
                return Ok(sketch);
            }
            width *= 2;
        }
    }

    /// Also returns the number of directions that grew. If all did, there is no telling how many groups there are.
    fn faint_with<const W: usize>(
        self,
        inputs: WalkInputs,
        edge: f64,
        k: Option<usize>,
    ) -> Result<(usize, Option<Sketch>), Error> {
        let (Self { graph, noise, options, context }, seed) = (self, self.options.seed);
        let mut walk = Walk::<W>::random(inputs, seed);
        let energies = self.separate(&mut walk, edge, k)?;
        let (found, nodes) = (energies.len(), graph.node_count());
        if found == 0 || found == W || !is_spread(walk.support(found), nodes, 1) {
            return Ok((found, None));
        }
        let scales = Vec::from_iter(energies.iter().map(|energy| energy.sqrt().recip()));
        let (all, k) = (walk.coordinates(&scales), found + 1);
        let labels = Sample::of(&all, nodes, k, seed, context).by_means(k, FEW_STARTS, seed, context);
        let model = Model::of(graph, &labels, k, Shape::Free, context);
        // Single moves would fit the noise here, so all is left to belief propagation.
        let fit = climb_from(graph, labels, model, noise, 1, seed, context)?;
        Ok((found, Some(Sketch { fit, coordinates: options.keep_embedding.then(|| all.rows()) })))
    }

    /// Filters until the first vectors hold the directions that grow, and returns their energies. The noise ends at the
    /// eigenvalue `edge`.
    fn separate<const W: usize>(
        self,
        walk: &mut Walk<W>,
        edge: f64,
        k: Option<usize>,
    ) -> Result<Vec<f64>, Error> {
        let Self { graph, options, context, .. } = self;
        let (mut floor, mut before) = (None, vec![0.0; W]);
        // The last eigenvalue of the noise gains up to the steps squared, which in a small graph would pass for a group.
        while (walk.steps() + STRIDE).pow(2) <= graph.node_count() {
            for _ in 0..STRIDE {
                context.proceed()?;
                walk.step(edge / 2.0);
            }
            let Ok(eigen) = walk.gram().self_adjoint_eigen(Side::Lower) else { break };
            let (floor, steps) = (*floor.get_or_insert(eigen.S()[0]), walk.steps());
            let energies = Vec::from_iter((0..W).rev().map(|j| eigen.S()[j] / floor));
            if !energies.iter().all(|energy| energy.is_finite() && *energy > 0.0) {
                break;
            } else if energies[W - 1] > QUIET {
                return Ok(energies);
            }

            let clear = energies.partition_point(|&energy| energy >= CLEAR);
            let faintest = UNLUCKY * gain(LEAST_GAIN + LEAST_GAIN.recip(), 1.0, steps).powi(2);
            let is_exhausted = faintest >= graph.node_count() as f64 || steps >= options.max_iterations;
            // Without a k to stop at, a small graph is filtered until the faintest group would show.
            let is_enough = k.map_or(steps * graph.arc_count() >= PATIENCE, |k| clear + 1 >= k);
            let is_rising = energies[clear] > QUIET.min(RISE * before[clear]);
            let is_done = is_exhausted || clear > 0 && is_enough && !is_rising;
            if is_done || energies[0] > BRIGHTEST {
                let dimming = |j: usize| (BRIGHTEST / energies[j]).min(1.0).sqrt();
                walk.mix(Mat::from_fn(W, W, |i, j| eigen.U()[(i, W - 1 - j)] * dimming(j)).as_ref());
            }
            before = energies.iter().map(|energy| energy.min(BRIGHTEST)).collect();
            if is_done {
                return Ok(before[..clear].iter().map(|energy| energy * floor).collect());
            }
        }
        Ok(Vec::new())
    }
}
