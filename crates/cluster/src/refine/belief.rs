//! Belief propagation in the block model, with its parameters learnt along the way (Decelle, Krzakala, Moore
//! and Zdeborová).
//!
//! A node's margin overstates its certainty, because its neighbours' labels were fitted to it. Here a neighbour
//! passes on what it would believe without this node, and the results are calibrated probabilities.
//!
//! Each arc keeps the messages in both directions, so a node needs only its neighbours' beliefs: the same
//! pattern of reads as a sparse product. Where a partition is clear, only the few uncertain nodes take part.

use std::ops::Range;

use eigencut_graph::Graph;
use eigencut_runtime::{Buffer, Context, Stopped, parallel, vectorized};
use rayon::prelude::*;

use super::climb::Fit;
use super::lanes::{across, ln, softmax};
use super::model::{Model, Noise};
use crate::Notice;

/// A node with this margin is taken as certain, provided that most nodes are.
const CERTAIN: f32 = 12.0;
/// The most numbers in the messages of one direction.
const MAX_MESSAGES: usize = 1 << 25;
/// The numbers updated over all sweeps, at most, unless that would leave fewer than the least number of sweeps.
const EFFORT: usize = 1 << 28;
const SWEEPS: Range<usize> = 8..200;
/// Sweeps end when a belief changes by less than this on average.
const SETTLED: f64 = 2e-4;
/// The share of each old message that is kept. It damps oscillation.
const DAMPING: f32 = 0.25;
/// The log-odds of the clusters that only pad a vector.
const NEVER: f32 = -1e9;

/// Labels, and the probability that each is right.
#[derive(Clone, Debug)]
pub struct Beliefs {
    /// The cluster of each node.
    pub labels: Vec<u32>,
    /// Its posterior probability.
    pub confidence: Vec<f32>,
    /// A reason to doubt them.
    pub notice: Option<Notice>,
}

/// Works out each node's confidence. If `may_move`, nodes also go to their most probable clusters.
pub fn propagate(graph: &Graph, fit: Fit, may_move: bool, context: &Context) -> Result<Beliefs, Stopped> {
    context.begin("weighing confidence", None);
    let (n, k) = (graph.node_count(), fit.model.k());
    let width = if k <= 8 { k.next_power_of_two() } else { k.next_multiple_of(16) };
    let (active, complete) = uncertain_nodes(graph, &fit.margins, width);
    let posteriors = match width {
        ..=2 => Network::<2>::new(graph, &fit, &active, context).settle()?,
        4 => Network::<4>::new(graph, &fit, &active, context).settle()?,
        8 => Network::<8>::new(graph, &fit, &active, context).settle()?,
        _ => Network::<16>::new(graph, &fit, &active, context).settle()?,
    };
    let posteriors = || active.iter().map(|&node| node as usize).zip(posteriors.chunks_exact(width.max(2)));
    let likeliest = |posterior: &[f32]| crate::argmax(posterior[..k].iter().map(|&p| p.into()));

    // Without structure every node believes the prior, and the likeliest cluster is the largest for all of them.
    let Fit { mut labels, margins, model, .. } = fit;
    let mut masses = vec![0.0; k];
    let mut sureness = 0.0;
    for (_, posterior) in posteriors() {
        masses.iter_mut().zip(posterior).for_each(|(mass, &p)| *mass += f64::from(p));
        sureness += f64::from(posterior[likeliest(posterior)]);
    }
    let blind = masses.iter().copied().fold(0.0, f64::max);
    let empty = active.len() == n && sureness - blind < 0.1 * (n as f64 - blind);
    if std::env::var("DBG").is_ok() {eprintln!("active {} sure {} blind {}", active.len(), sureness/n as f64, blind/n as f64);}

    if may_move && !empty {
        // A cluster that the model would all but dissolve keeps its nodes, since k is given.
        let mut staying = model.sizes.clone();
        posteriors().for_each(|(node, posterior)| staying[labels[node] as usize] -= f64::from(likeliest(posterior) != labels[node] as usize));
        for (node, posterior) in posteriors() {
            let (own, best) = (labels[node] as usize, likeliest(posterior));
            if staying[own] > 0.1 * model.sizes[own] && posterior[best] > posterior[own] + 1e-3 {
                labels[node] = best as u32;
            }
        }
    }
    let mut confidence: Vec<f32> = margins.par_iter().map(|margin| 1.0 / (1.0 + (-margin).exp())).collect();
    posteriors().for_each(|(node, posterior)| confidence[node] = posterior[labels[node] as usize]);
    let notice = if empty { Some(Notice::NoBetterThanRandom) } else { (!complete).then_some(Notice::RoughConfidence) };
    Ok(Beliefs { labels, confidence, notice })
}

/// The nodes that take part, and whether they are all that should.
fn uncertain_nodes(graph: &Graph, margins: &[f32], width: usize) -> (Vec<u32>, bool) {
    let below = |limit: f32| (0..margins.len() as u32).into_par_iter().filter(|&node| margins[node as usize] < limit).collect::<Vec<u32>>();
    let cost = |nodes: &[u32]| nodes.par_iter().map(|&node| graph.arcs(node as usize).len() + 1).sum::<usize>();
    let (whole, uncertain) = (graph.targets().len() + margins.len(), below(CERTAIN));
    let clear = 10 * uncertain.len() <= margins.len() && std::env::var("ALLBP").is_err();
    if !clear && whole * width <= MAX_MESSAGES {
        return (below(f32::INFINITY), true);
    }
    let mut nodes = uncertain;
    if cost(&nodes) * width <= MAX_MESSAGES {
        return (nodes, clear);
    }
    nodes.par_sort_by(|&a, &b| margins[a as usize].total_cmp(&margins[b as usize]));
    nodes.truncate(nodes.len() * (MAX_MESSAGES / width) / cost(&nodes));
    nodes.par_sort_unstable();
    (nodes, false)
}

/// The active nodes and the messages between them. A vector over the clusters is `runs` runs of `L` lanes.
struct Network<'a, const L: usize> {
    /// The subgraph on the active nodes, and this process's share of them.
    graph: Graph,
    owned: Range<usize>,
    runs: usize,
    model: Model,
    noise: Noise,
    /// Whether all nodes are active, so that the model can be learnt from them.
    learns: bool,
    /// For each owned node, its degree and the evidence from its inactive neighbours.
    degrees: Vec<f32>,
    fixed: Vec<[f32; L]>,
    /// For each owned node, its belief as log-odds.
    beliefs: Vec<[f32; L]>,
    /// For each arc, the logarithms of the incoming and then of the outgoing message.
    messages: Buffer<[f32; L]>,
    context: &'a Context<'a>,
}

/// The model as the sweep uses it.
struct Parameters<const L: usize> {
    affinities: Vec<[f32; L]>,
    priors: Vec<[f32; L]>,
    /// The log-odds per unit of degree that stand for all the edges that a node does not have.
    field: Vec<[f32; L]>,
}

impl<'a, const L: usize> Network<'a, L> {
    fn new(whole: &Graph, fit: &Fit, active: &[u32], context: &'a Context<'a>) -> Self {
        let (k, graph, rows) = (fit.model.k(), whole.subgraph(active), context.owned(whole.node_count()));
        let position = |node: usize| active.partition_point(|&other| (other as usize) < node);
        let (owned, runs) = (position(rows.start)..position(rows.end), k.div_ceil(L));
        let nodes = &active[owned.clone()];
        let evidence: Vec<f32> = fit.model.affinities().iter().map(|c| (fit.noise.evidence * c.ln()) as f32).collect();
        let mut is_active = vec![false; whole.node_count()];
        active.iter().for_each(|&node| is_active[node as usize] = true);

        let (mut fixed, mut beliefs) = (vec![[0.0; L]; nodes.len() * runs], vec![[0.0; L]; nodes.len() * runs]);
        (nodes, fixed.par_chunks_mut(runs), beliefs.par_chunks_mut(runs)).into_par_iter().for_each(|(&node, fixed, belief)| {
            for (neighbor, weight) in whole.edges(node as usize).filter(|&(neighbor, _)| !is_active[neighbor]) {
                let row = &evidence[fit.labels[neighbor] as usize * k..][..k];
                fixed.as_flattened_mut().iter_mut().zip(row).for_each(|(sum, evidence)| *sum += weight as f32 * evidence);
            }
            // It starts at nine to one for the label that it has.
            belief.as_flattened_mut()[k..].fill(NEVER);
            belief.as_flattened_mut()[fit.labels[node as usize] as usize] = (9.0 * (k - 1).max(1) as f32).ln();
        });
        Self {
            degrees: nodes.par_iter().map(|&node| whole.degree(node as usize) as f32).collect(),
            messages: Buffer::zeroed(graph.targets().len() * 2 * runs),
            learns: active.len() == whole.node_count() && std::env::var("NOEM").is_err(),
            model: fit.model.clone(),
            noise: fit.noise,
            graph,
            owned,
            runs,
            fixed,
            beliefs,
            context,
        }
    }

    /// Sweeps until the beliefs settle, and returns them as probabilities, node after node.
    fn settle(mut self) -> Result<Vec<f32>, Stopped> {
        let (n, k, width) = (self.graph.node_count(), self.model.k(), self.runs * L);
        let work = self.context.total((self.graph.targets().len() * width.max(8)) as f64) as usize;
        let mut probabilities = self.probabilities();
        for sweep in 0..(EFFORT / work.max(1)).clamp(SWEEPS.start, SWEEPS.end) {
            self.context.proceed()?;
            let pairs = self.sweep(&self.parameters(&probabilities));
            let before = std::mem::replace(&mut probabilities, self.probabilities());
            let mut totals = parallel::sums(0..self.owned.len(), 1 << 12, k + 1, &|nodes, totals| {
                for at in nodes.map(|node| node * width) {
                    totals[..k].iter_mut().zip(&probabilities[at..]).for_each(|(size, &p)| *size += f64::from(p));
                    totals[k] += f64::from((at..at + k).map(|at| (probabilities[at] - before[at]).abs()).sum::<f32>());
                }
            });
            self.context.sum(&mut totals);
            if std::env::var("DBG2").is_ok() {eprintln!("sweep {sweep} change {} sizes {:.0?} c {:.3?}", totals[k]/n as f64, &totals[..2], &self.model.affinities()[..2]);}
            if totals[k] <= SETTLED * n as f64 && sweep > 0 {
                break;
            }
            if self.learns {
                let affinities = self.model.affinities();
                let flow = |at: usize| affinities[at] * pairs[at / k * width + at % k].midpoint(pairs[at % k * width + at / k]);
                self.model = Model { flows: (0..k * k).map(flow).collect(), sizes: totals[..k].to_vec() };
            }
        }
        Ok(self.context.gather_vec(probabilities, n * width))
    }

    fn probabilities(&self) -> Vec<f32> {
        let mut probabilities = self.beliefs.clone();
        probabilities.par_chunks_mut(256 * self.runs).for_each(|nodes| {
            vectorized(#[inline(always)] || for belief in nodes.chunks_exact_mut(self.runs) { softmax(belief) });
        });
        probabilities.into_flattened()
    }

    /// The field follows the present beliefs. Were it to lag, all nodes would swing to one cluster and back.
    fn parameters(&self, probabilities: &[f32]) -> Parameters<L> {
        let (k, width, affinities) = (self.model.k(), self.runs * L, self.model.affinities());
        let padded = |values: &mut dyn Iterator<Item = f64>, padding: f32| -> Vec<[f32; L]> {
            let values: Vec<f32> = values.map(|value| value as f32).chain(std::iter::repeat(padding)).take(width).collect();
            values.as_chunks().0.to_vec()
        };
        let mut volumes = parallel::sums(0..self.owned.len(), 1 << 12, k, &|nodes, volumes| {
            for node in nodes {
                volumes.iter_mut().zip(&probabilities[node * width..]).for_each(|(volume, p)| *volume += f64::from(self.degrees[node] * p));
            }
        });
        self.context.sum(&mut volumes);
        let per_volume = if self.learns { -self.noise.evidence / volumes.iter().sum::<f64>().max(1e-9) } else { 0.0 };
        let field = |row: &[f64]| per_volume * row.iter().zip(&volumes).map(|(c, volume)| (c - 1.0) * volume).sum::<f64>();
        Parameters {
            affinities: affinities.chunks(k).flat_map(|row| padded(&mut row.iter().copied(), 1.0)).collect(),
            priors: padded(&mut self.model.log_priors().into_iter(), NEVER),
            field: padded(&mut affinities.chunks(k).map(field), 0.0),
        }
    }

    /// Updates every message and belief from the previous ones. Returns, for each pair of clusters, the expected
    /// weight between them over their affinity.
    fn sweep(&mut self, parameters: &Parameters<L>) -> Vec<f64> {
        let (runs, k, graph, first) = (self.runs, self.model.k(), &self.graph, self.owned.start);
        let previous = self.context.gather(&self.beliefs, graph.node_count() * runs);
        let sweep = Sweep { parameters, beliefs: &previous, graph, runs, k, noise: self.noise, learns: self.learns };
        let spans = graph.spans_of(self.owned.clone(), (1 << 17) / (runs * L).min(64));
        let mut beliefs = self.fixed.clone();
        let arcs_in = |span: &Range<usize>| graph.arcs(span.end - 1).end - graph.arcs(span.start).start;
        let messages = parallel::split(&mut self.messages, spans.iter().map(|span| arcs_in(span) * 2 * runs));
        let outputs = parallel::split(&mut beliefs, spans.iter().map(|span| span.len() * runs));
        let degrees = &self.degrees;
        let partial: Vec<Vec<[f32; L]>> = (spans, messages, outputs)
            .into_par_iter()
            .map(|(span, messages, beliefs)| {
                let degrees = &degrees[span.start - first..];
                vectorized(#[inline(always)] || sweep.span(span, degrees, messages, beliefs))
            })
            .collect();
        drop(previous);
        self.beliefs = beliefs;
        let mut pairs = vec![0.0; k * runs * L];
        partial.iter().for_each(|part| pairs.iter_mut().zip(part.as_flattened()).for_each(|(sum, &pair)| *sum += f64::from(pair)));
        self.context.sum(&mut pairs);
        pairs
    }
}

/// What one sweep reads.
struct Sweep<'a, const L: usize> {
    parameters: &'a Parameters<L>,
    beliefs: &'a [[f32; L]],
    graph: &'a Graph,
    runs: usize,
    k: usize,
    noise: Noise,
    learns: bool,
}

impl<const L: usize> Sweep<'_, L> {
    /// Below this a probability is not worth a row of a k × k table, and counts as neutral.
    const SLIGHT: f32 = if L < 16 { -1.0 } else { 1e-4 };

    /// Adds the prior, the field and the new incoming messages to `beliefs`. Returns these arcs' share of the pairs.
    #[inline(always)]
    fn span(&self, span: Range<usize>, degrees: &[f32], messages: &mut [[f32; L]], beliefs: &mut [[f32; L]]) -> Vec<[f32; L]> {
        // Known at compile time for few clusters.
        let runs = if L < 16 { 1 } else { self.runs };
        let mut pairs = vec![[0.0; L]; if self.learns { self.k * runs } else { 0 }];
        let [mut ours, mut theirs, mut to_us, mut to_them] = [(); 4].map(|()| vec![[0.0; L]; runs]);
        let (ours, theirs, to_us, to_them) = (&mut ours[..runs], &mut theirs[..runs], &mut to_us[..runs], &mut to_them[..runs]);
        let mut messages = messages.chunks_exact_mut(2 * runs);
        for ((node, belief), degree) in span.zip(beliefs.chunks_exact_mut(runs)).zip(degrees) {
            for ((neighbor, weight), message) in self.graph.edges(node).zip(&mut messages) {
                let (incoming, outgoing) = message.split_at_mut(runs);
                self.pass(node, incoming, ours, to_them);
                self.pass(neighbor, outgoing, theirs, to_us);
                let (evidence, mut chance) = ((1.0 - DAMPING) * (weight * self.noise.evidence) as f32, [0.0; L]);
                for run in 0..runs {
                    for lane in 0..L {
                        incoming[run][lane] = DAMPING * incoming[run][lane] + evidence * ln(to_us[run][lane]);
                        outgoing[run][lane] = DAMPING * outgoing[run][lane] + evidence * ln(to_them[run][lane]);
                        belief[run][lane] += incoming[run][lane];
                        chance[lane] += ours[run][lane] * to_us[run][lane];
                    }
                }
                // The ends are in clusters r and s with probability ours_r·c_rs·theirs_s/chance.
                let share = weight as f32 / across(chance, |a, b| a + b);
                for (row, &p) in pairs.chunks_exact_mut(runs).zip(ours.as_flattened()) {
                    if p > Self::SLIGHT {
                        add_multiple(row, p * share, theirs);
                    }
                }
            }
            add_multiple(belief, 1.0, &self.parameters.priors);
            add_multiple(belief, *degree, &self.parameters.field);
        }
        pairs
    }

    /// What `node` believes without the message that it `heard`, and what that implies for a neighbour.
    #[inline(always)]
    fn pass(&self, node: usize, heard: &[[f32; L]], cavity: &mut [[f32; L]], implied: &mut [[f32; L]]) {
        let runs = cavity.len();
        cavity.copy_from_slice(&self.beliefs[node * runs..][..runs]);
        add_multiple(cavity, -self.noise.own_share as f32, heard);
        softmax(cavity);
        implied.fill([0.0; L]);
        let mut slight = 0.0;
        for (row, &p) in self.parameters.affinities.chunks_exact(runs).zip(cavity.as_flattened()) {
            if p > Self::SLIGHT { add_multiple(implied, p, row) } else { slight += p }
        }
        for run in implied {
            (0..L).for_each(|lane| run[lane] += slight);
        }
    }
}

#[inline(always)]
fn add_multiple<const L: usize>(sum: &mut [[f32; L]], factor: f32, vector: &[[f32; L]]) {
    for (sum, vector) in sum.iter_mut().zip(vector) {
        *sum = std::array::from_fn(|lane| sum[lane] + factor * vector[lane]);
    }
}
