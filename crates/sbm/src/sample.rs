//! Drawing the edges.
//!
//! The adjacency matrix, or its upper triangle, is cut into tiles of consecutive rows, each with a seed of its own.
//! A tile is a few rectangles of constant probability p. Within one, the distance to the next edge is geometric,
//! so the work follows the edges and not the pairs (Batagelj and Brandes).

use std::io;
use std::io::Write;
use std::ops::Range;

use eigencut_graph::{
    BuildError, EdgeSource, Graph, Kind, MAX_NODES, Merging, build, build_directed, build_signed,
};
use eigencut_runtime::{Context, memory, prefetch, write_rows};
use rand::{RngExt, SeedableRng};
use rand_distr::{Distribution, Exp1};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::layout::Layout;
use crate::{BlockModel, Error, Rates, Ties, derive_seed};

/// About how many candidate edges a tile has at most, unless one row has more.
const TILE: f64 = 65_536.0;
const BATCH: usize = 2048;

/// One graph from a [`BlockModel`]. It holds the nodes, and draws the same edges again each time.
#[derive(Clone, Debug)]
pub struct Sample {
    layout: Layout,
    /// That of the columns, if they are other nodes.
    columns: Option<Layout>,
    ties: Ties,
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
    is_within: bool,
    bound: f64,
}

impl Sample {
    pub(crate) fn new(model: &BlockModel, columns: Option<&BlockModel>, ties: Ties, seed: u64) -> Self {
        let layout = Layout::new(model, derive_seed(seed, u64::MAX));
        let columns = columns.map(|model| Layout::new(model, derive_seed(seed, u64::MAX - 1)));
        let mut sample = Self {
            layout,
            columns,
            ties,
            rates: model.rates.clone(),
            tiles: Vec::new(),
            candidates: 0.0,
            seed,
        };
        for (class, block, rows) in sample.layout.groups().filter(|group| !group.2.is_empty()) {
            let (mut per_row, mut candidates, whole) = (0.0, 0.0, Tile { class, block, rows: rows.clone() });
            sample.rectangles(&whole, |Rectangle { columns, bound, .. }| {
                per_row += bound * columns.len() as f64;
                candidates += bound
                    * rows.len() as f64
                    * (columns.len() as f64
                        - f64::from(columns == rows && !ties.are_ordered()) * (rows.len() + 1) as f64 / 2.0);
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

    /// The block of each node. In a two-mode graph, the columns follow the rows.
    pub fn blocks(&self) -> Vec<u32> {
        let of = |layout: &Layout| {
            let mut blocks = vec![0; layout.nodes.len()];
            for (_, block, positions) in layout.groups() {
                layout.nodes[positions].iter().for_each(|&node| blocks[node as usize] = block as u32);
            }
            blocks
        };
        [&self.layout].into_iter().chain(&self.columns).flat_map(of).collect()
    }

    /// The layout of the edges' second ends, and the number of the first of those nodes.
    fn far(&self) -> (&Layout, u32) {
        self.columns.as_ref().map_or((&self.layout, 0), |columns| (columns, self.layout.nodes.len() as u32))
    }

    /// The propensity θ of each node, or of each row.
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
        let (rows, merging) = (self.layout.nodes.len(), Merging::default());
        Ok(match self.ties {
            Ties::Undirected => build(rows, self, merging)?.0,
            Ties::Directed => build_directed(rows, self, merging)?.0,
            Ties::Signed { .. } => build_signed(rows, self, merging)?.0,
            Ties::TwoMode { columns } => build(rows + columns, self, merging)?
                .0
                .to_kind(Kind::TwoMode { rows })
                .expect("edges join rows to columns"),
        })
    }

    /// Writes a line `u v` for each edge, with any sign after it, in memory that does not grow with their number. Rows and
    /// columns both count from 0.
    pub fn write_edges(&self, out: &mut dyn Write, separator: u8, context: &Context) -> io::Result<()> {
        context.begin("generating", Some(self.tiles.len() as u64));
        let run =
            (self.tiles.len() as f64 * TILE / self.candidates.max(TILE) / 2.0).clamp(1.0, 256.0) as usize;
        write_rows(out, self.tiles.len(), run, |tile, text| {
            let mut digits = itoa::Buffer::new();
            self.visit(tile, |u, v, sign| {
                text.extend_from_slice(digits.format(u).as_bytes());
                text.push(separator);
                text.extend_from_slice(digits.format(v - self.far().1).as_bytes());
                if self.weighted() {
                    text.push(separator);
                    text.extend_from_slice(digits.format(sign as i8).as_bytes());
                }
                text.push(b'\n');
            });
            context.advance(1);
        })
    }

    /// Hands over the edges of one tile in batches, as two positions and whether the edge is negative.
    fn draw(&self, index: usize, take: &mut dyn FnMut(&mut [[u32; 3]])) {
        let (tile, propensities, far) = (&self.tiles[index], &self.layout.propensities[..], self.far().0);
        let mut random = Xoshiro256PlusPlus::seed_from_u64(derive_seed(self.seed, index as u64));
        let mut batch = Vec::new();
        self.rectangles(tile, |Rectangle { columns, rate, bound, is_within }| {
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
                let is_pair = match self.ties {
                    Ties::TwoMode { .. } => true,
                    Ties::Directed => u != v,
                    _ => u < v,
                };
                if is_pair
                    && (propensities.is_empty()
                        || random.random::<f64>() * bound < rate * propensities[u] * far.propensities[v])
                {
                    prefetch(&far.nodes, v);
                    let is_negative =
                        matches!(self.ties, Ties::Signed { flips } if is_within == random.random_bool(flips));
                    batch.push([u as u32, v as u32, is_negative.into()]);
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

    /// Covers all columns or, in a symmetric matrix, those from the tile's first row on.
    fn rectangles(&self, tile: &Tile, mut visit: impl FnMut(Rectangle)) {
        let (far, own, k) = (self.far().0, tile.block, self.layout.blocks);
        let (first_class, first_column) =
            if self.ties.are_ordered() { (0, 0) } else { (tile.class, tile.rows.start) };
        for class in first_class..far.bounds.len() {
            let mut add = |blocks: Range<usize>| {
                let columns = far.group(class, blocks.clone());
                let columns = columns.start.max(first_column)..columns.end;
                if !columns.is_empty() {
                    let rate = self.rates.between(own, blocks.start);
                    let bound = (rate * self.layout.bounds[tile.class] * far.bounds[class]).min(1.0);
                    visit(Rectangle { columns, rate, is_within: blocks.start == own, bound });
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
        matches!(self.ties, Ties::Signed { .. })
    }

    fn visit(&self, piece: usize, mut edge: impl FnMut(u32, u32, f64)) {
        let (nodes, (far, first)) = (&self.layout.nodes[..], self.far());
        self.draw(piece, &mut |batch| {
            // Renaming is a random read. In a loop of its own, many are in flight.
            batch
                .iter_mut()
                .for_each(|[u, v, _]| (*u, *v) = (nodes[*u as usize], first + far.nodes[*v as usize]));
            batch.iter().for_each(|&[u, v, is_negative]| edge(u, v, 1.0 - 2.0 * f64::from(is_negative)));
        });
    }
}

impl BlockModel {
    /// Draws the nodes, in O(n). The edges follow from the seed whenever they are asked for.
    pub fn sample(&self, seed: u64) -> Result<Sample, Error> {
        self.sample_with(Ties::Undirected, seed)
    }

    /// The same for a graph of any kind.
    pub fn sample_with(&self, ties: Ties, seed: u64) -> Result<Sample, Error> {
        self.check_with(ties)?;
        let columns = if let Ties::TwoMode { columns } = ties { Some(columns) } else { None };
        let columns = columns.map(|nodes| Self { nodes, blocks: self.blocks.scaled(nodes), ..self.clone() });
        columns.iter().try_for_each(|columns| columns.check_with(ties))?;
        let nodes = self.nodes + columns.as_ref().map_or(0, |columns| columns.nodes);
        if nodes > MAX_NODES {
            return Err(BuildError::TooManyNodes.into());
        }
        let per_node = if self.power_law.is_some() { 48 } else { 8 };
        memory::require(per_node * nodes as u64 + 64 * self.blocks.count() as u64)?;
        Ok(Sample::new(self, columns.as_ref(), ties, seed))
    }
}
