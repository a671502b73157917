//! Drawing the edges.
//!
//! The upper triangle of the adjacency matrix is cut into tiles of consecutive rows, each with a seed of its own.
//! A tile is a few rectangles of constant probability p. Within one, the distance to the next edge is geometric,
//! so the work follows the edges and not the pairs (Batagelj and Brandes).

use std::io::{self, Write};
use std::ops::Range;

use eigencut_graph::{EdgeSource, Graph, Merging, build};
use eigencut_runtime::write_rows;
use eigencut_runtime::{Context, memory, prefetch};
use rand::{RngExt, SeedableRng};
use rand_distr::{Distribution, Exp1};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::layout::Layout;
use crate::{BlockModel, Error, Rates, derive_seed};

/// About how many candidate edges a tile has at most, unless one row has more.
const TILE: f64 = 65_536.0;
const BATCH: usize = 2048;

/// One graph from a [`BlockModel`]. It holds the nodes, and draws the same edges again each time.
#[derive(Clone, Debug)]
pub struct Sample {
    layout: Layout,
    rates: Rates,
    tiles: Vec<Tile>,
    /// The expected number of candidate edges. Without degree correction, all of them are edges.
    candidates: f64,
    seed: u64,
}

/// Rows of one block and class.
#[derive(Clone, Debug)]
struct Tile {
    class: usize,
    block: usize,
    rows: Range<usize>,
}

/// Columns that the rows of a tile meet at one rate. No pair's probability exceeds `bound`.
struct Rectangle {
    columns: Range<usize>,
    rate: f64,
    bound: f64,
}

impl Sample {
    pub(crate) fn new(model: &BlockModel, seed: u64) -> Self {
        let layout = Layout::new(model, derive_seed(seed, u64::MAX));
        let mut sample =
            Self { layout, rates: model.rates.clone(), tiles: Vec::new(), candidates: 0.0, seed };
        for (class, block, rows) in sample.layout.groups().filter(|group| !group.2.is_empty()) {
            let (mut per_row, mut candidates, whole) = (0.0, 0.0, Tile { class, block, rows: rows.clone() });
            sample.rectangles(&whole, |Rectangle { columns, bound, .. }| {
                per_row += bound * columns.len() as f64;
                candidates += bound
                    * rows.len() as f64
                    * (columns.len() as f64 - f64::from(columns == rows) * (rows.len() + 1) as f64 / 2.0);
            });
            sample.candidates += candidates;
            let height = (TILE / per_row).clamp(1.0, rows.len() as f64) as usize;
            sample.tiles.extend(rows.clone().step_by(height).map(|first| Tile {
                class,
                block,
                rows: first..rows.end.min(first + height),
            }));
        }
        sample
    }

    /// The block of each node.
    pub fn blocks(&self) -> Vec<u32> {
        let mut blocks = vec![0; self.layout.nodes.len()];
        for (_, block, positions) in self.layout.groups() {
            self.layout.nodes[positions].iter().for_each(|&node| blocks[node as usize] = block as u32);
        }
        blocks
    }

    /// The propensity θ of each node.
    pub fn propensities(&self) -> Vec<f64> {
        let mut propensities = vec![1.0; self.layout.nodes.len()];
        self.layout
            .nodes
            .iter()
            .zip(&self.layout.propensities)
            .for_each(|(&node, &own)| propensities[node as usize] = own);
        propensities
    }

    /// The graph, built without a list of its edges: at the peak it takes about 13 bytes for each.
    pub fn graph(&self) -> Result<Graph, Error> {
        let kept = if self.layout.propensities.is_empty() { 1.0 } else { 0.4 };
        memory::require((13.0 * (kept * self.candidates + self.layout.nodes.len() as f64)) as u64)?;
        Ok(build(self.layout.nodes.len(), self, Merging::default())?.0)
    }

    /// Writes a line `u v` for each edge, in memory that does not grow with their number.
    pub fn write_edges(&self, out: &mut dyn Write, separator: u8, context: &Context) -> io::Result<()> {
        context.begin("generating", Some(self.tiles.len() as u64));
        let run =
            (self.tiles.len() as f64 * TILE / self.candidates.max(TILE) / 2.0).clamp(1.0, 256.0) as usize;
        write_rows(out, self.tiles.len(), run, |tile, text| {
            let mut digits = itoa::Buffer::new();
            self.visit(tile, |u, v, _| {
                text.extend_from_slice(digits.format(u).as_bytes());
                text.push(separator);
                text.extend_from_slice(digits.format(v).as_bytes());
                text.push(b'\n');
            });
            context.advance(1);
        })
    }

    /// Hands over the edges of one tile in batches, as pairs of positions.
    fn draw(&self, index: usize, take: &mut dyn FnMut(&mut [[u32; 2]])) {
        let (tile, propensities) = (&self.tiles[index], &self.layout.propensities[..]);
        let mut random = Xoshiro256PlusPlus::seed_from_u64(derive_seed(self.seed, index as u64));
        let mut batch = Vec::new();
        self.rectangles(tile, |Rectangle { columns, rate, bound }| {
            if bound == 0.0 {
                return;
            }
            // ⌊E/−ln(1 − p)⌋ is geometric if E is exponential. The cast saturates, so a tiny p ends the loop.
            let (mean_gap, width) = (-(-bound).ln_1p().recip(), columns.len() as u64);
            let (mut row, mut column) = (tile.rows.start as u64, 0u64);
            loop {
                let exponential: f64 = Exp1.sample(&mut random);
                column = column.saturating_add((exponential * mean_gap) as u64);
                if column >= width {
                    (row, column) = (row.saturating_add(column / width), column % width);
                    if row >= tile.rows.end as u64 {
                        return;
                    }
                }
                let (u, v) = (row as usize, columns.start + column as usize);
                if u < v
                    && (propensities.is_empty()
                        || random.random::<f64>() * bound < rate * propensities[u] * propensities[v])
                {
                    prefetch(&self.layout.nodes, v);
                    batch.push([u as u32, v as u32]);
                    if batch.len() == BATCH {
                        take(&mut batch);
                        batch.clear();
                    }
                }
                column += 1;
            }
        });
        take(&mut batch);
    }

    /// Covers the columns from the tile's first row on.
    fn rectangles(&self, tile: &Tile, mut visit: impl FnMut(Rectangle)) {
        let (layout, own, k) = (&self.layout, tile.block, self.layout.blocks);
        for class in tile.class..layout.bounds.len() {
            let mut add = |blocks: Range<usize>| {
                let columns = layout.group(class, blocks.clone());
                let columns = columns.start.max(tile.rows.start)..columns.end;
                if !columns.is_empty() {
                    let rate = self.rates.between(own, blocks.start);
                    visit(Rectangle {
                        columns,
                        rate,
                        bound: (rate * layout.bounds[tile.class] * layout.bounds[class]).min(1.0),
                    });
                }
            };
            match self.rates {
                Rates::Planted { .. } => [0..own, own..own + 1, own + 1..k].into_iter().for_each(add),
                Rates::Matrix(_) => (0..k).for_each(|block| add(block..block + 1)),
            }
        }
    }
}

impl EdgeSource for &Sample {
    fn pieces(&self) -> usize {
        self.tiles.len()
    }

    fn estimate(&self) -> usize {
        self.candidates as usize
    }

    fn weighted(&self) -> bool {
        false
    }

    fn visit(&self, piece: usize, mut edge: impl FnMut(u32, u32, f64)) {
        let nodes = &self.layout.nodes[..];
        self.draw(piece, &mut |batch| {
            // Renaming is a random read. In a loop of its own, many are in flight.
            batch.as_flattened_mut().iter_mut().for_each(|end| *end = nodes[*end as usize]);
            batch.iter().for_each(|&[u, v]| edge(u, v, 1.0));
        });
    }
}
