//! The whole method.

use eigencut_eigen::Block;
use eigencut_graph::{Components, Graph, Kind};
use eigencut_runtime::{Context, memory};

use crate::candidate::Candidate;
use crate::components::{Layout, Part, Parts, Plan, join, lay_out, prepare};
use crate::describe::levels::levels;
use crate::evidence::Evidence;
use crate::problem::{Place, Problem};
use crate::propose::textbook::doubted;
use crate::refine::rate;
use crate::trace::Recorder;
use crate::{
    Choice, Clustering, Error, Finding, Method, Options, Reason, Route, Signs, Step, UNASSIGNED,
    signs_of_graph,
};

/// Clusters `graph`. The result depends on the graph, the options and the seed, and not on the threads.
///
/// If a team holds the graph, every member calls this, and all get the whole result.
pub fn cluster(graph: &Graph, options: &Options, context: &Context) -> Result<Clustering, Error> {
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
    let mut found = match options.method {
        Method::Sign => by_sign(graph, options, context)?,
        _ => by_components(graph, options, &recorder, context)?,
    };
    recorder.extend(std::mem::take(&mut found.trace.steps));
    recorder.record(Step::Join { k: found.sizes.len() });
    if options.keep_levels {
        found.levels = levels(graph, &found, options.seed, context)?;
        recorder.record(Step::Levels { count: found.levels.len() });
    }
    found.trace.steps = recorder.into_steps();
    Ok(found)
}

fn by_components(
    graph: &Graph,
    options: &Options,
    recorder: &Recorder,
    context: &Context,
) -> Result<Clustering, Error> {
    // Prepare: temper the weights, and find the components.
    let prepared = prepare(graph, options, context);
    recorder.record(Step::Prepare {
        components: prepared.components.sizes.len(),
        tempered_edges: prepared.tempered_edges,
    });

    // Select: each component is a problem of its own, and a given k is shared out among them.
    let plan = Plan::new(&prepared, options, context);
    let Parts { counts, parts, reason } = match options.k {
        Some(k) => plan.with_k(k),
        None => plan.without_k(),
    }?;

    // Join: the clusters of all components, numbered by size.
    let found = join(&prepared.components, lay_out(&prepared, &counts), parts, options)?;
    Ok(Clustering { choice: reason.map(|reason| Choice { k: counts[0], reason }), ..found })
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
    let evidence = Evidence::new(|| Problem::new(graph.subgraph(&nodes), Some(2), place, options, context));
    let fit = rate(&evidence.problem.graph, labels, 2, context);
    let entry = |row: usize, entry: &mut [f32]| entry[0] = vector[nodes[row] as usize] as f32;
    let coordinates = options.keep_embedding.then(|| Block::from_rows(nodes.len(), 1, entry));
    let halves = Candidate::fitted(&evidence, fit, Route::Eigenvectors, Reason::AboveNoise);
    let halves = doubted(&evidence, Candidate { coordinates, eigenvalues: values, ..halves })?;
    let part = Part::new(nodes, evidence, halves)?;
    join(&assigned, Layout { firsts: vec![0, UNASSIGNED], k: 2, findings }, vec![part], options)
}
