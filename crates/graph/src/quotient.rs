//! The graph between groups of nodes.

use std::ops::Range;

use eigencut_runtime::{Accumulator, Accumulators, Buffer, Context, parallel};
use rayon::prelude::*;

use crate::Graph;
use crate::graph::offsets_of;
use crate::share::Share;

/// About the nodes whose rows a thread adds up at a time.
const RUN: u32 = 2048;

/// A graph with each group of nodes merged into one.
#[derive(Clone, Debug)]
pub struct Quotient {
    /// The total weight between each pair of groups. It has no self-loops, and every member of a team holds it whole.
    pub graph: Graph,
    /// The total weight of the arcs within each group, so twice that of its edges.
    pub inside: Buffer<f64>,
    /// The highest score of any node in each group, and at least 0.
    pub scores: Buffer<f64>,
}

impl Graph {
    /// Merges the nodes that have the same label. Labels are below `groups`. `score` gets each node with the weight of its
    /// edges within its group.
    pub fn quotient(
        &self,
        labels: &[u32],
        groups: usize,
        score: impl Fn(usize, f64) -> f64 + Sync,
    ) -> Quotient {
        let (starts, members) = sort_by_label(self.owned(), labels, groups);
        let own = in_runs(groups, &starts, |run, sums, rows| {
            let (mut group, mut at, mut inside, mut highest) = (run.start, starts[run.start], 0.0, 0.0f64);
            let members = &members[at as usize..starts[run.end] as usize];
            let visit = |node: usize, sums: &mut Accumulator| {
                // Groups without members here have empty rows.
                while starts[group + 1] <= at {
                    rows.push_empty();
                    group += 1;
                }
                let before = std::mem::replace(&mut inside, sums.get(group as u32));
                (highest, at) = (highest.max(score(node, inside - before)), at + 1);
                if at == starts[group + 1] {
                    rows.push(group, sums, highest);
                    (group, inside, highest) = (group + 1, 0.0, 0.0);
                }
            };
            self.sum_by_label(members, labels, sums, |_| {}, visit);
            (group..run.end).for_each(|_| rows.push_empty());
        });
        if self.team().is_some() { own.summed(&self.share.context()) } else { own }
    }
}

impl Quotient {
    /// The sum of the quotients that the members of a team have of their own rows.
    fn summed(mut self, team: &Context) -> Self {
        let groups = self.inside.len();
        let lengths: Vec<u32> = (0..groups).map(|group| self.graph.arcs(group).len() as u32).collect();
        let offsets = offsets_of(&team.gather(&lengths));
        let (targets, weights) =
            (team.gather(self.graph.targets()), team.gather(self.graph.weights().unwrap_or_default()));
        let whole = in_runs(groups, &Vec::from_iter(0..=groups as u32), |run, sums, rows| {
            for group in run {
                for row in offsets[group..].windows(2).step_by(groups) {
                    let arcs = row[0] as usize..row[1] as usize;
                    sums.extend(targets[arcs.clone()].iter().copied().zip(weights[arcs].iter().copied()));
                }
                rows.push(group, sums, 0.0);
            }
        });
        team.sum(&mut self.inside);
        team.max(&mut self.scores);
        Self { graph: whole.graph, ..self }
    }
}

/// A counting sort. The nodes with label g are at `starts[g]..starts[g + 1]`.
fn sort_by_label(nodes: Range<usize>, labels: &[u32], groups: usize) -> (Buffer<u32>, Buffer<u32>) {
    let (mut starts, mut members) = (Buffer::<u32>::zeroed(groups + 2), Buffer::zeroed(nodes.len()));
    let (next, places) = (&mut starts[..], &mut members[..]);
    labels[nodes.clone()].iter().for_each(|&label| next[label as usize + 2] += 1);
    (2..next.len()).for_each(|at| next[at] += next[at - 1]);
    for node in nodes {
        let next = &mut next[labels[node] as usize + 1];
        places[*next as usize] = node as u32;
        *next += 1;
    }
    starts.truncate(groups + 1);
    (starts, members)
}

/// The rows of a run of groups.
#[derive(Default)]
struct Rows {
    lengths: Vec<u32>,
    inside: Vec<f64>,
    scores: Vec<f64>,
    targets: Vec<u32>,
    weights: Vec<f64>,
}

impl Rows {
    /// Moves `sums` into the next row, which is that of `group`.
    #[inline(always)]
    fn push(&mut self, group: usize, sums: &mut Accumulator, score: f64) {
        let before = self.targets.len();
        self.inside.push(sums.get(group as u32));
        sums.sort();
        sums.drain(|other, weight| {
            if other != group as u32 {
                self.targets.push(other);
                self.weights.push(weight);
            }
        });
        self.lengths.push((self.targets.len() - before) as u32);
        self.scores.push(score);
    }

    fn push_empty(&mut self) {
        self.lengths.push(0);
        self.inside.push(0.0);
        self.scores.push(0.0);
    }
}

/// The quotient whose rows `fill` makes, a run of groups at a time. `starts` is the work before each group.
fn in_runs(
    groups: usize,
    starts: &[u32],
    fill: impl Fn(Range<usize>, &mut Accumulator, &mut Rows) + Sync,
) -> Quotient {
    let mut cuts = vec![0];
    while let Some(&last) = cuts.last().filter(|&&last| last < groups) {
        cuts.push(starts.partition_point(|&start| start.saturating_sub(starts[last]) < RUN).min(groups));
    }
    let accumulators = Accumulators::new(groups);
    let fill_run = |run: &[usize]| {
        let mut rows = Rows::default();
        accumulators.with(|sums| fill(run[0]..run[1], sums, &mut rows));
        rows
    };
    let runs: Vec<Rows> = cuts.par_windows(2).with_max_len(1).map(fill_run).collect();

    let offsets = offsets_of(&joined(&runs, |rows| &rows.lengths));
    let (targets, weights) = (joined(&runs, |rows| &rows.targets), joined(&runs, |rows| &rows.weights));
    Quotient {
        graph: Graph::assemble(Share::whole(groups), offsets.into(), targets.into(), Some(weights.into()), 0),
        inside: joined(&runs, |rows| &rows.inside),
        scores: joined(&runs, |rows| &rows.scores),
    }
}

fn joined<T: bytemuck::Pod + Send + Sync>(runs: &[Rows], part: impl Fn(&Rows) -> &[T] + Sync) -> Buffer<T> {
    let lengths = || runs.iter().map(|rows| part(rows).len());
    let mut whole = Buffer::zeroed(lengths().sum());
    let places = parallel::split(&mut whole, lengths());
    places.into_par_iter().zip(runs).for_each(|(place, rows)| place.copy_from_slice(part(rows)));
    whole
}
