//! Search in many dimensions, by an inverted file: k-means divides the points into cells, and each query is compared with all
//! points in the cells whose centres are nearest.
//!
//! An exact search for a sample of the queries shows how many cells that takes. So hard data costs time, and not recall.

use eigencut_runtime::{Context, Stopped};
use rayon::prelude::*;

use super::cell::{BATCH, Best, Cell, Echo};
use super::{Lists, Nearest, Neighbor};
use crate::space::Space;
use crate::{spread, thinned};

/// The recall that the sample must reach. Its standard error is under 0.005, and 0.95 is promised.
const RECALL: f64 = 0.97;
const SAMPLE: usize = 384;
/// Up to this many multiplications, which take about a third of a second, every cell is searched. Sifting a distance
/// costs about as much as 16.
const EXACT: f64 = 2e10;
/// k-means sees this many points for each cell, this many times.
const TRAINING: usize = 16;
const ROUNDS: usize = 4;
/// The points of a cell that are asked which other cells it needs.
const VOTERS: usize = 16;

struct Cells {
    /// Its points stand for the cells.
    centers: Cell,
    cells: Vec<Cell>,
}

/// The cells that are compared whole with the one that a batch is of, once for both.
struct Partners<'a, 'b> {
    queries: &'a [u32],
    home: usize,
    cells: &'a [usize],
    /// Those of all batches, and the first batch of each cell.
    lists: &'a [Lists<'b>],
    firsts: &'a [usize],
}

pub fn search(
    base: &Space,
    queries: Option<&Space>,
    width: usize,
    context: &Context,
) -> Result<Nearest, Stopped> {
    let asking = queries.unwrap_or(base);
    let work = base.count() as f64 * asking.count() as f64 * (base.dimensions() + 16) as f64;
    let is_exact = work <= EXACT || asking.count() <= 2 * SAMPLE;
    let count = base.count().min(asking.count()).isqrt();
    let cells = Cells::new(base, if is_exact { count.div_ceil(4) } else { count }, context)?;
    let (probes, recall) =
        if is_exact { (cells.cells.len(), 1.0) } else { cells.calibrate(asking, width, context)? };

    // Queries of one cell go to much the same others.
    let foreign = queries
        .map(|queries| members(&cells.centers, queries, &spread(usize::MAX, queries.count()), context))
        .transpose()?;
    let groups = (0..cells.cells.len())
        .map(|cell| foreign.as_ref().map_or(&cells.cells[cell].points, |own| &own[cell]));
    let (mut batches, mut firsts) = (Vec::new(), Vec::new());
    for group in groups {
        firsts.push(batches.len());
        batches.extend(group.chunks(BATCH));
    }
    let partners = queries.is_none().then(|| cells.partners(base, probes));
    let nearest = Nearest::of(&batches, width, context, |batch, lists| {
        let (queries, home) = (batches[batch], firsts.partition_point(|&first| first <= batch) - 1);
        let partners = partners.as_ref().map(|all| Partners {
            queries,
            home,
            cells: &all[home],
            lists,
            firsts: &firsts,
        });
        cells.search(&asking.rows(queries), probes, partners, &lists[batch]);
    })?;
    Ok(Nearest { recall: (probes < cells.cells.len()).then_some(recall), ..nearest })
}

/// The centres as one cell.
fn index(centers: &[f32], dimensions: usize) -> Cell {
    let all = (0..(centers.len() / dimensions) as u32).collect();
    Cell::all(vec![all], &vec![0.0; dimensions], |_| centers.to_vec()).remove(0)
}

/// For each centre, those of the `points` that it is nearest to.
fn members(
    centers: &Cell,
    space: &Space,
    points: &[u32],
    context: &Context,
) -> Result<Vec<Vec<u32>>, Stopped> {
    let of_batch = |batch: &[u32]| {
        context.alone().proceed()?;
        Ok(Vec::from_iter(centers.nearest(&space.rows(batch), 1).map(|nearest| nearest[0].point())))
    };
    let nearest: Vec<Vec<u32>> = points.par_chunks(BATCH / 2).map(of_batch).collect::<Result<_, _>>()?;
    let mut members = vec![Vec::new(); centers.points.len()];
    nearest.iter().flatten().zip(points).for_each(|(&center, &point)| members[center as usize].push(point));
    Ok(members)
}

impl Cells {
    fn new(space: &Space, count: usize, context: &Context) -> Result<Self, Stopped> {
        let (dimensions, sample) = (space.dimensions(), spread(TRAINING * count, space.count()));
        let mean = |points: &Vec<u32>| {
            let mut sums = vec![0.0; dimensions];
            for row in space.rows(points).chunks(dimensions) {
                sums.iter_mut().zip(row).for_each(|(sum, x)| *sum += x);
            }
            sums.into_iter().map(|sum| sum / points.len() as f32).collect::<Vec<f32>>()
        };
        let mut centers = space.rows(&spread(count, space.count()));
        for _ in 0..ROUNDS {
            let members = members(&index(&centers, dimensions), space, &sample, context)?;
            centers = members.par_iter().filter(|points| !points.is_empty()).flat_map_iter(mean).collect();
        }
        let index = index(&centers, dimensions);
        let members = members(&index, space, &spread(usize::MAX, space.count()), context)?;
        Ok(Self { centers: index, cells: Cell::all(members, &centers, |points| space.rows(points)) })
    }

    /// The number of cells that hold enough of the true neighbours of a sample, and the share that they hold.
    fn calibrate(&self, queries: &Space, width: usize, context: &Context) -> Result<(usize, f64), Stopped> {
        let (sample, all) = (spread(SAMPLE, queries.count()), self.cells.len());
        let mut homes = vec![0; self.cells.iter().map(|cell| cell.points.len()).sum()];
        for (cell, home) in self.cells.iter().zip(0..) {
            cell.points.iter().for_each(|&point| homes[point as usize] = home);
        }
        let batches = Vec::from_iter(sample.chunks(SAMPLE / 4));
        let silent = &Context { monitor: None, ..*context };
        let exact = Nearest::of(&batches, width, silent, |batch, lists| {
            self.search(&queries.rows(batches[batch]), all, None, &lists[batch])
        })?;
        let (rows, mut ranks) = (queries.rows(&sample), Vec::new());
        for ((_, neighbors), cells) in exact.rows().zip(self.centers.nearest(&rows, all)) {
            // A point that finds itself proves nothing.
            let others = &neighbors[usize::from(width > 1)..];
            let rank = |other: &Neighbor| {
                cells.iter().position(|cell| cell.point() == homes[other.point() as usize])
            };
            ranks.extend(others.iter().flat_map(rank));
        }
        ranks.sort_unstable();
        let probes = ranks[(RECALL * ranks.len() as f64) as usize] + 1;
        Ok((probes, ranks.partition_point(|&rank| rank < probes) as f64 / ranks.len() as f64))
    }

    /// For each cell, the others for which one whole product is less work than a part of it from either side.
    fn partners(&self, space: &Space, probes: usize) -> Vec<Vec<usize>> {
        let shares = |cell: &Cell| {
            let voters = thinned(&cell.points, VOTERS);
            let mut shares = vec![0.0; self.cells.len()];
            for wanted in self.centers.nearest(&space.rows(&voters), probes).flatten() {
                shares[wanted.point() as usize] += (voters.len() as f32).recip();
            }
            shares
        };
        let (shares, all): (Vec<Vec<f32>>, _) =
            (self.cells.par_iter().map(shares).collect(), 0..self.cells.len());
        let of = |a: usize| all.clone().filter(|&b| a != b && shares[a][b] + shares[b][a] > 1.25).collect();
        all.clone().map(of).collect()
    }

    /// Finds the neighbours of the queries in `rows`, in the nearest `probes` cells of each.
    fn search(&self, rows: &[f32], probes: usize, partners: Option<Partners>, lists: &Lists) {
        let (mut visitors, mut queries) = (vec![Vec::new(); self.cells.len()], Vec::new());
        let mut closeness = vec![0usize; self.cells.len()];
        let choices = Vec::from_iter(self.centers.nearest(rows, probes));
        let width = lists.width;
        for (query, cells) in choices.iter().enumerate() {
            // A query whose cells hold too few points goes to all.
            let sizes = cells.iter().map(|cell| self.cells[cell.point() as usize].points.len());
            if sizes.sum::<usize>() < width {
                visitors.iter_mut().for_each(|visitors| visitors.push(query));
            } else {
                cells.iter().for_each(|cell| visitors[cell.point() as usize].push(query));
            }
            cells
                .iter()
                .zip((1..=probes).rev())
                .for_each(|(cell, score)| closeness[cell.point() as usize] += score);
            queries.push(Best::new(width));
        }
        // Of two partners the later does the work, when the other has found some neighbours already.
        if let Some(Partners { home, cells, .. }) = partners {
            cells.iter().for_each(|&cell| {
                visitors[cell] = (0..if cell < home { queries.len() } else { 0 }).collect()
            });
        }
        // The sooner near points are found, the fewer others pass the limit.
        let mut order = Vec::from_iter((0..self.cells.len()).filter(|&cell| !visitors[cell].is_empty()));
        order.sort_by_key(|&cell| std::cmp::Reverse(closeness[cell]));
        let mut scratch = Vec::new();
        for cell in order {
            let partners = partners.as_ref().filter(|partners| partners.cells.contains(&cell));
            let echo =
                partners.map(|all| Echo { queries: all.queries, lists: &all.lists[all.firsts[cell]..] });
            self.cells[cell].offer(rows, &visitors[cell], &mut queries, echo, &mut scratch);
        }
        let found = queries.into_iter().map(Best::into_sorted).enumerate();
        lists.add(found.flat_map(|(query, found)| found.into_iter().map(move |neighbor| (query, neighbor))));
    }
}
