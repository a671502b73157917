//! Groups that the directions of the arcs show, and those that they only seem to show.

use eigencut_graph::{Graph, Kind};
use eigencut_runtime::parallel;

use super::layers::{self, Size};
use super::{FEW_GROUPS, fit};
use crate::candidate::Candidate;
use crate::evidence::{CLEAR, Evidence, most_steps};
use crate::labels::{compose, members, number_in_order};
use crate::model::join::{self, Partners};
use crate::model::{Counts, Model, Score, Shape};
use crate::problem::Problem;
use crate::refine::climb;
use crate::spectral::assign::Sample;
use crate::spectral::walk::{Walk, WalkInputs, strengths};
use crate::{Error, Reason, Route};

/// The vectors of the walk, half of which follow the directions, and the pieces that those are cut into.
const WIDTH: usize = 16;
const PIECES: usize = 24;
/// Two arcs at one node point the same way by this much more than chance: 1/3 if the nodes are in one order, and 0 if they are equals.
const RANKED: f64 = 0.1;
/// The share of the differences between two clusters' directions that say the same about which is above.
const CONSISTENT: f64 = 0.8;

/// Groups from a walk on the directions alone, if they save more than `rival`. Edges that lead both ways, such as those of hubs and
/// cliques, do not distract it. There are `k` of them, if that is given.
pub fn propose(evidence: &Evidence, k: Option<usize>, rival: f64) -> Result<Option<Candidate>, Error> {
    let problem @ Problem { graph, noise, options, context, .. } = &evidence.problem;
    if graph.kind() != Kind::Directed || k > Some(FEW_GROUPS) || graph.node_count() < PIECES {
        return Ok(None);
    }
    context.begin("sketching", None);
    let degrees = &strengths(graph);
    let mut walk =
        Walk::<WIDTH>::random(WalkInputs { graph, degrees, masses: degrees, context }, options.seed);
    let sigma = walk.first_step();
    let energy = loop {
        context.proceed()?;
        walk.step(sigma);
        let energy: f64 = walk.gram().diagonal().column_vector().iter().skip(WIDTH / 2).sum();
        if energy >= CLEAR * (WIDTH / 2) as f64 * walk.energies[0] {
            break energy;
        } else if energy.is_nan() || walk.steps() >= most_steps(graph) {
            return Ok(None);
        }
    };
    let scales: [f64; WIDTH] =
        std::array::from_fn(|j| if j < WIDTH / 2 { 0.0 } else { (4.0 / energy).sqrt() });
    let all = walk.coordinates(&scales);
    let pieces = Sample::of(&all, graph.node_count(), PIECES, options.seed, context).in_pieces(
        PIECES,
        options.seed,
        context,
    );
    let (_, model) = fit::joined(problem, &pieces, &Model::of(graph, &pieces, PIECES, Shape::Free, context))?;
    if Score::of(&model.counts(graph.kind()), *noise).saving <= rival.max(0.0) {
        return Ok(None);
    }
    let fit = layers::fit(problem, &all, k.map_or(Size::Between(1, PIECES / 2), Size::Exactly))?;
    Ok(Some(Candidate::fitted(evidence, fit, Route::Sketch, Reason::AboveNoise)))
}

/// The same with the clusters joined that are mere stretches of one order, as the years are within a field of research. They have
/// the same neighbours, one is above the other for all of those, and the order goes on within them. Ranks of equals stay apart.
pub fn without_order(evidence: &Evidence, found: Candidate) -> Result<Candidate, Error> {
    let Problem { graph, noise, options, context, .. } = &evidence.problem;
    if graph.kind() != Kind::Directed
        || !matches!(found.route, Route::Sketch | Route::Eigenvectors)
        || found.k() == 1
    {
        return Ok(found);
    }
    let alike = join::shortest(found.counts.undirected(), *noise, Partners::Any, context)?;
    if alike.counts.len() == found.k() {
        return Ok(found);
    }
    let (agreements, mut parents) =
        (agreements(graph, &found.labels, found.k()), Vec::from_iter(0..found.k() as u32));
    for own in members(&alike.parents, alike.counts.len()) {
        let total =
            |which: usize| own.iter().map(|&cluster| agreements[2 * cluster as usize + which]).sum::<f64>();
        let is_ranked = |&other: &u32| {
            other == own[0] || is_above_or_below(&found.counts, own[0] as usize, other as usize)
        };
        if total(0) > RANKED * total(1) && own.iter().all(is_ranked) {
            own.iter().for_each(|&cluster| parents[cluster as usize] = own[0]);
        }
    }
    Ok(match number_in_order(&mut parents, found.k()) {
        k if k == found.k() => found,
        1 => Candidate::whole(evidence, Reason::NoGroups),
        k => {
            let fit = climb(graph, compose(&found.labels, &parents), k, Shape::Free, options.seed, context)?;
            let joined = Candidate::fitted(evidence, fit, found.route, found.reason);
            Candidate { coordinates: found.coordinates, quiet_edge: found.quiet_edge, ..joined }
        }
    })
}

/// For each cluster, among the pairs of its inner arcs that share a node: by how many those that point the same way outnumber the
/// others, and how many there are. Arcs that are returned do not count.
fn agreements(graph: &Graph, labels: &[u32], k: usize) -> Vec<f64> {
    parallel::sums(graph.owned(), 1 << 12, 2 * k, &|nodes, totals| {
        for node in nodes {
            let inner = |layer: &Graph| {
                layer.neighbors(node).iter().filter(|&&other| labels[other as usize] == labels[node]).count()
                    as f64
            };
            let (sent, received) = (inner(&graph.layers()[0]), inner(&graph.layers()[1]));
            let one_way = 2.0 * inner(graph) - sent - received;
            totals[2 * labels[node] as usize] += (sent - received).powi(2) - one_way;
            totals[2 * labels[node] as usize + 1] += one_way * (one_way - 1.0);
        }
    })
}

/// Whether cluster r sends a larger share of its arcs with every cluster than s does, or a smaller one.
fn is_above_or_below(counts: &Counts, r: usize, s: usize) -> bool {
    let (mut sum, mut all) = (0.0, 0.0);
    for other in 0..counts.len() {
        let [[a, b], [c, d]] = [r, s].map(|own| {
            [0, 1]
                .map(|layer| &counts.layers[layer])
                .map(|layer| if own == other { layer.inside[own] } else { layer.weight(own, other) })
        });
        let difference = (a * d - b * c) / (a + b + c + d).max(f64::MIN_POSITIVE);
        (sum, all) = (sum + difference, all + difference.abs());
    }
    f64::abs(sum) >= CONSISTENT * all
}
