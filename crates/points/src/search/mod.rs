//! The nearest neighbours of many points at once.

mod cell;
mod cells;
mod sparse;
mod tree;

use std::sync::Mutex;

use bytemuck::{Pod, Zeroable};
use eigencut_runtime::{Buffer, Context, Stopped, memory, parallel};
use rayon::prelude::*;

use crate::Error;
use crate::space::Space;

/// A point and its squared distance, in one word that orders by distance and then by point.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct Neighbor(u64);

impl Neighbor {
    const NONE: Self = Self((f32::MAX.to_bits() as u64) << 32);

    #[inline(always)]
    pub fn new(point: u32, square: f32) -> Self {
        // Rounding can leave a square below 0. Above it, bits order as numbers do.
        Self(u64::from(if square > 0.0 { square.to_bits() } else { 0 }) << 32 | u64::from(point))
    }

    pub fn point(self) -> u32 {
        self.0 as u32
    }

    /// The same distance to another point.
    pub fn renamed(self, point: u32) -> Self {
        Self::new(point, self.square())
    }

    fn square(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }

    pub fn distance(self) -> f32 {
        self.square().sqrt()
    }
}

/// The nearest points so far for each query of a batch. Any thread may add some, and their order changes nothing.
pub struct Lists<'a> {
    width: usize,
    entries: Mutex<&'a mut [Neighbor]>,
}

impl Lists<'_> {
    /// Each point comes with the position of its query, and is new to it.
    fn add(&self, found: impl Iterator<Item = (usize, Neighbor)>) {
        let mut entries = self.entries.lock().expect("no search panics");
        for (query, neighbor) in found {
            let list = &mut entries[query * self.width..][..self.width];
            let place = list.iter().filter(|&&known| known < neighbor).count();
            if place < self.width {
                list.copy_within(place..self.width - 1, place + 1);
                list[place] = neighbor;
            }
        }
    }

    /// For the queries from `first` on, the squared distance beyond which no point is needed.
    fn limits(&self, first: usize, limits: &mut [f32]) {
        let entries = self.entries.lock().expect("no search panics");
        let lists = entries.chunks(self.width).skip(first);
        limits.iter_mut().zip(lists).for_each(|(limit, list)| *limit = list[self.width - 1].square());
    }
}

/// `width` neighbours for each query, nearest first.
pub struct Nearest {
    pub width: usize,
    /// The queries in the order of the search, and where each is in that order.
    queries: Vec<u32>,
    places: Vec<u32>,
    neighbors: Buffer<Neighbor>,
    /// That of a sample, unless the search was exact.
    pub recall: Option<f64>,
}

impl Nearest {
    /// Lets threads `search` for the neighbours of one batch of queries after another. It is given the batch's position, and
    /// the lists of all.
    fn of(
        batches: &[&[u32]],
        width: usize,
        context: &Context,
        search: impl Fn(usize, &[Lists]) + Sync,
    ) -> Result<Self, Stopped> {
        let queries = batches.concat();
        let mut neighbors = Buffer::from_fn(queries.len() * width, |_| Neighbor::NONE);
        let places = parallel::split(&mut neighbors, batches.iter().map(|batch| batch.len() * width));
        let lists = Vec::from_iter(places.into_iter().map(|place| Lists { width, entries: place.into() }));
        (0..batches.len()).par_bridge().try_for_each(|batch| {
            search(batch, &lists);
            context.advance(batches[batch].len());
            context.alone().proceed()
        })?;
        drop(lists);
        let mut places = vec![0; queries.iter().max().map_or(0, |&last| last as usize + 1)];
        queries.iter().zip(0..).for_each(|(&query, place)| places[query as usize] = place);
        Ok(Self { width, queries, places, neighbors, recall: None })
    }

    /// Takes the neighbours of each of `count` queries from `fill`.
    pub fn from_fn(count: usize, width: usize, fill: impl Fn(u32, &mut [Neighbor]) + Sync) -> Self {
        let (queries, mut neighbors) = (Vec::from_iter(0..count as u32), Buffer::zeroed(count * width));
        (&queries, neighbors.par_chunks_mut(width))
            .into_par_iter()
            .for_each(|(&query, list)| fill(query, list));
        Self { width, places: queries.clone(), queries, neighbors, recall: None }
    }

    /// The number of queries.
    pub fn count(&self) -> usize {
        self.queries.len()
    }

    pub fn list(&self, query: u32) -> &[Neighbor] {
        &self.neighbors[self.places[query as usize] as usize * self.width..][..self.width]
    }

    /// The neighbours of a query that is among them, without itself.
    pub fn others(&self, query: u32) -> impl Iterator<Item = Neighbor> {
        others(query, self.list(query))
    }

    /// Leaves a query that is among its own neighbours with one `other`.
    pub fn keep_only(&mut self, query: u32, other: Neighbor) {
        let list = &mut self.neighbors[self.places[query as usize] as usize * self.width..][..self.width];
        list.fill(Neighbor::new(query, 0.0));
        list[self.width - 1] = other;
    }

    /// A value for each query.
    pub fn map<T: Send>(&self, value: impl Fn(u32) -> T + Sync + Send) -> Vec<T> {
        (0..self.count() as u32).into_par_iter().with_min_len(1024).map(value).collect()
    }

    pub fn rows(&self) -> impl Iterator<Item = (u32, &[Neighbor])> {
        self.queries.iter().copied().zip(self.neighbors.chunks_exact(self.width))
    }
}

/// The `list` of a point without itself, or else without its last.
pub fn others(point: u32, list: &[Neighbor]) -> impl Iterator<Item = Neighbor> {
    list.iter().copied().filter(move |other| other.point() != point).take(list.len() - 1)
}

/// The `width` nearest points of `base`, which has as many, for each of the `queries`. Without any, they are the base itself,
/// and each point is among its own neighbours.
pub fn nearest(
    base: &Space,
    queries: Option<&Space>,
    width: usize,
    context: &Context,
) -> Result<Nearest, Error> {
    let count = queries.unwrap_or(base).count();
    let stored = base.dimensions() as f64 * if base.is_sparse { 4.0 * base.points.density() } else { 1.0 };
    memory::require(8 * count as u64 * width as u64 + 4 * base.count() as u64 * (stored as u64 + 4))?;
    context.begin("finding neighbours", Some(count as u64));
    Ok(match base.dimensions() {
        _ if base.is_sparse => sparse::search(base, queries.unwrap_or(base), width, context)?,
        ..=2 => tree::search::<2>(base, queries.unwrap_or(base), width, context)?,
        3..=4 => tree::search::<4>(base, queries.unwrap_or(base), width, context)?,
        _ => cells::search(base, queries, width, context)?,
    })
}
