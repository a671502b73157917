//! The whole method.

use eigencut_eigen::Block;
use eigencut_graph::{Components, Graph, Kind};
use eigencut_points::{Cloud, NeighborGraph};
use eigencut_runtime::{Context, memory};

use crate::candidate::Candidate;
use crate::components::{Layout, Part, Parts, Plan, join, join_nearest, lay_out, prepare};
use crate::describe::confidence::doubt_outliers;
use crate::describe::levels::levels;
use crate::describe::pieces::Pieces;
use crate::evidence::Evidence;
use crate::labels::{Rated, compose};
use crate::problem::{Place, Problem};
use crate::propose::resize;
use crate::propose::textbook::doubted;
use crate::refine::rate;
use crate::trace::Recorder;
use crate::{
    Choice, Clustering, Error, Finding, Method, Notice, Options, Reason, Route, Signs, Step, UNASSIGNED,
    signs_of_graph,
};

/// Clusters `graph`. The result depends on the graph, the options and the seed, and not on the threads.
///
/// If a team holds the graph, every member calls this, and all get the whole result.
pub fn cluster(graph: &Graph, options: &Options, context: &Context) -> Result<Clustering, Error> {
    run(graph, None, options, context)
}

/// As [`cluster`], with a label for each point. Copies of a point share its cluster, unless it has to be split.
pub fn cluster_points(
    points: &NeighborGraph,
    options: &Options,
    context: &Context,
) -> Result<Clustering, Error> {
    let has_enough = points.distinct.node_count() >= options.k.unwrap_or(0).max(2);
    run(&points.graph, has_enough.then_some(points), options, context)
}

fn run(
    graph: &Graph,
    points: Option<&NeighborGraph>,
    options: &Options,
    context: &Context,
) -> Result<Clustering, Error> {
    let (context, recorder) = (&Context { team: graph.team(), ..*context }, Recorder::start());
    options.check()?;
    if graph.kind() == Kind::Directed && options.method != Method::Auto {
        return Err(Error::Options("a directed graph needs the method `auto`"));
    }
    if graph.edge_count() == 0 {
        return Err(Error::NoEdges { nodes: graph.node_count() });
    }
    // Every route keeps a few arrays over the nodes.
    memory::require(48 * graph.node_count() as u64)?;
    let (mut found, pieces) = match (options.method, points) {
        (Method::Sign, _) => (by_sign(graph, options, context)?, None),
        (_, Some(points)) => with_copies(points, options, &recorder, context)?,
        (_, None) => by_components(graph, None, options, &recorder, context)?,
    };
    recorder.extend(std::mem::take(&mut found.trace.steps));
    recorder.record(Step::Join { k: found.sizes.len() });
    if options.keep_levels {
        found.levels =
            levels(graph, points.filter(|_| found.unassigned() == 0), &found, pieces, options.seed, context)?;
        recorder.record(Step::Levels { count: found.levels.len() });
    }
    found.trace.steps = recorder.into_steps();
    Ok(found)
}

fn by_components(
    graph: &Graph,
    cloud: Option<&Cloud>,
    options: &Options,
    recorder: &Recorder,
    context: &Context,
) -> Result<(Clustering, Option<Pieces>), Error> {
    // Prepare: temper the weights, and find the components.
    let prepared = prepare(graph, cloud, options, context);
    recorder.record(Step::Prepare {
        components: prepared.components.sizes.len(),
        tempered_edges: prepared.tempered_edges,
    });

    // Select: each component is a problem of its own, and a given k is shared out among them.
    let plan = Plan::new(&prepared, options, context);
    let Parts { mut counts, mut parts, reason } = match options.k {
        Some(k) => plan.with_k(k),
        None => plan.without_k(),
    }?;

    // Join: the clusters of all components, numbered by size.
    if cloud.is_some() {
        counts.iter_mut().for_each(|count| *count = 1.max(*count));
    }
    let pieces = Pieces::joined(&mut parts, graph.node_count());
    let mut found = join(&prepared.components, lay_out(&prepared, &counts), parts, options)?;
    if let Some((cloud, k)) = cloud.zip(options.k).filter(|&(_, k)| k < found.sizes.len()) {
        found = join_nearest(found, k, cloud, &prepared.components, context)?;
    }
    Ok((Clustering { choice: reason.map(|reason| Choice { k: counts[0], reason }), ..found }, pieces))
}

/// The distinct points are clustered, and their copies follow.
fn with_copies(
    points: &NeighborGraph,
    options: &Options,
    recorder: &Recorder,
    context: &Context,
) -> Result<(Clustering, Option<Pieces>), Error> {
    let NeighborGraph { graph, distinct, nodes, cloud, .. } = points;
    let (mut found, pieces) =
        by_components(distinct, Some(cloud), &Options { max_size: None, ..*options }, recorder, context)?;
    doubt_outliers(&mut found, cloud);
    let mut found = found.repeated(nodes);
    // A maximum size is one of all points.
    if let Some(most) = options.max_size.filter(|&most| most < found.sizes[0]) {
        let (labels, confidence) = (found.labels.clone(), std::mem::take(&mut found.confidence));
        let mut rated = Rated { labels, k: found.sizes.len(), confidence, findings: Vec::new() };
        resize::to_size(&graph.with_unit_mean_weight(), 1.0, &mut rated, most as u32, options, context)?;
        let choice = Some(Choice { k: rated.k, reason: Reason::MaxSize });
        found = Clustering { confidence: rated.confidence, choice, ..found }.relabeled(rated.labels, rated.k);
    }
    if found.sizes.len() == 1 && found.choice.is_some_and(|choice| choice.reason == Reason::OneCloud) {
        found.notices.push(Notice { finding: Finding::OneCloud, component: None });
    }
    Ok((found, pieces.map(|pieces| Pieces { labels: compose(nodes, &pieces.labels), ..pieces })))
}

/// The sign method takes the graph as it is, whatever its components.
fn by_sign(graph: &Graph, options: &Options, context: &Context) -> Result<Clustering, Error> {
    if context.team.is_some() {
        return Err(Error::SignNeedsWhole);
    }
    let graph = graph.with_unit_mean_weight();
    let Signs { vector, labels, values, tied } = signs_of_graph(&graph, options, context)?;
    let (nodes, labels): (Vec<u32>, Vec<u32>) =
        (0..).zip(labels).filter(|&(_, label)| label != UNASSIGNED).unzip();
    let zeros = graph.node_count() - nodes.len();
    let findings =
        [tied.then_some(Finding::Tie { k: 2 }), (zeros > 0).then_some(Finding::ZeroEntries { nodes: zeros })];
    let findings = findings.into_iter().flatten().collect();
    let mut assigned = Components { labels: vec![1; graph.node_count()], sizes: vec![nodes.len()] };
    nodes.iter().for_each(|&node| assigned.labels[node as usize] = 0);
    if nodes.len() < 2 {
        return join(&assigned, Layout { firsts: vec![UNASSIGNED; 2], k: 0, findings }, Vec::new(), options);
    }

    // The block model only rates the labels.
    let place = Place { share: 1.0, has_peers: false };
    let evidence =
        Evidence::new(|| Problem::new(graph.subgraph(&nodes), None, Some(2), place, options, context));
    let fit = rate(&evidence.problem.graph, labels, 2, context);
    let entry = |row: usize, entry: &mut [f32]| entry[0] = vector[nodes[row] as usize] as f32;
    let coordinates = options.keep_embedding.then(|| Block::from_rows(nodes.len(), 1, entry));
    let halves = Candidate::fitted(&evidence, fit, Route::Eigenvectors, Reason::AboveNoise);
    let halves = doubted(&evidence, Candidate { coordinates, eigenvalues: values, ..halves })?;
    let part = Part::new(nodes, evidence, halves)?;
    join(&assigned, Layout { firsts: vec![0, UNASSIGNED], k: 2, findings }, vec![part], options)
}
