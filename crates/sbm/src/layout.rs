//! The nodes in an order in which the probability of an edge is nearly constant on large rectangles.
//!
//! They are sorted into classes of similar propensity, and within a class by block. A node's place in that order
//! is its *position*.

use std::ops::Range;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{BlockModel, Blocks, PowerLaw};

/// Propensities within a class differ by at most this factor, so a quarter or more of the candidate edges stay.
const CLASS_RATIO: f64 = 2.0;

#[derive(Clone, Debug)]
pub struct Layout {
    /// The node at each position.
    pub nodes: Vec<u32>,
    /// The propensity at each position. Empty if all are 1.
    pub propensities: Vec<f64>,
    /// The largest propensity in each class.
    pub bounds: Vec<f64>,
    pub blocks: usize,
    /// Where block r of class c starts, at c·blocks + r, and then the number of nodes.
    starts: Vec<usize>,
}

impl Layout {
    pub fn new(model: &BlockModel, seed: u64) -> Self {
        let (n, k, mut random) = (model.nodes, model.blocks.count(), Xoshiro256PlusPlus::seed_from_u64(seed));
        let sizes = match &model.blocks {
            Blocks::Equal(_) => (0..k).map(|block| n / k + usize::from(block < n % k)).collect(),
            Blocks::Sizes(sizes) => sizes.clone(),
            Blocks::Independent(_) => {
                let mut sizes = vec![0; k];
                (0..n).for_each(|_| sizes[random.random_range(0..k)] += 1);
                sizes
            }
        };
        let mut nodes: Vec<u32> = (0..n as u32).collect();
        if model.shuffle {
            nodes.shuffle(&mut random);
        }
        let plain =
            Self { nodes, propensities: Vec::new(), bounds: vec![1.0], blocks: k, starts: starts(&sizes) };
        match model.power_law {
            None => plain,
            Some(law) => plain.with_propensities(law, &mut random),
        }
    }

    fn with_propensities(
        self,
        PowerLaw { exponent, range }: PowerLaw,
        random: &mut Xoshiro256PlusPlus,
    ) -> Self {
        // The inverse of the distribution function on [1, range].
        let tail = range.powf(1.0 - exponent);
        let mut draw = || (1.0 - random.random::<f64>() * (1.0 - tail)).powf((1.0 - exponent).recip());
        let mut drawn: Vec<f64> = self.nodes.iter().map(|_| draw()).collect();
        for block in 0..self.blocks {
            let own = &mut drawn[self.group(0, block..block + 1)];
            let mean = own.iter().sum::<f64>() / own.len() as f64;
            own.iter_mut().for_each(|propensity| *propensity /= mean);
        }
        let largest = drawn.iter().copied().fold(0.0, f64::max);
        let mut order: Vec<(usize, usize)> = Vec::with_capacity(drawn.len());
        for block in 0..self.blocks {
            let group =
                |position: usize| (largest / drawn[position]).log(CLASS_RATIO) as usize * self.blocks + block;
            order.extend(self.group(0, block..block + 1).map(|position| (group(position), position)));
        }
        order.sort_unstable();

        let classes = order.last().map_or(0, |last| last.0 / self.blocks) + 1;
        let (mut sizes, mut bounds) = (vec![0; classes * self.blocks], vec![0.0f64; classes]);
        for &(group, position) in &order {
            sizes[group] += 1;
            bounds[group / self.blocks] = bounds[group / self.blocks].max(drawn[position]);
        }
        let (nodes, propensities) =
            order.iter().map(|&(_, position)| (self.nodes[position], drawn[position])).unzip();
        Self { nodes, propensities, bounds, blocks: self.blocks, starts: starts(&sizes) }
    }

    /// The positions of these blocks in one class.
    pub fn group(&self, class: usize, blocks: Range<usize>) -> Range<usize> {
        self.starts[class * self.blocks + blocks.start]..self.starts[class * self.blocks + blocks.end]
    }

    /// Every (class, block, positions).
    pub fn groups(&self) -> impl Iterator<Item = (usize, usize, Range<usize>)> {
        self.starts
            .windows(2)
            .enumerate()
            .map(|(group, ends)| (group / self.blocks, group % self.blocks, ends[0]..ends[1]))
    }
}

fn starts(sizes: &[usize]) -> Vec<usize> {
    let mut starts = vec![0];
    sizes.iter().for_each(|size| starts.push(starts[starts.len() - 1] + size));
    starts
}
