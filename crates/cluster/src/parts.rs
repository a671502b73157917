//! What becomes of the components.
//!
//! A component is a *crumb* if it has at most a tenth of the nodes of an average cluster. Its nodes stay
//! unassigned. Every other component gets at least one cluster of its own, or, if they outnumber k, shares one
//! without being cut.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use eigencut_graph::{Components, Graph};
use eigencut_runtime::Context;

use crate::choose::choose;
use crate::spectrum::Spectrum;
use crate::{Choice, Error, Matrix, Notice, Options};

/// Nodes that are to be cut into `k` clusters, apart from all others. They ascend.
pub struct Part {
    pub nodes: Vec<u32>,
    pub k: usize,
}

pub struct Plan {
    pub parts: Vec<Part>,
    pub choice: Option<Choice>,
    pub notices: Vec<Notice>,
}

impl Plan {
    pub fn of_one(part: Part) -> Self {
        Self { parts: vec![part], choice: None, notices: Vec::new() }
    }
}

pub fn plan(
    graph: &Graph,
    components: &Components,
    options: &Options,
    context: &Context,
) -> Result<Plan, Error> {
    match options.k {
        Some(k) => plan_for(k, graph, components, options, context),
        None => plan_freely(graph, components, options, context),
    }
}

/// How many components are no crumbs. In a tiny graph a tenth is less than a node, so a component of up to
/// four nodes is also a crumb beside one three times its size.
fn count_large(sizes: &[usize], average_cluster: f64) -> usize {
    sizes.partition_point(|&size| {
        size as f64 > (average_cluster / 10.0).max(1.0) && (size > 4 || 3 * size > sizes[0])
    })
}

fn crumbs(sizes: &[usize], large: usize) -> Vec<Notice> {
    let crumbs = &sizes[large..];
    Vec::from_iter(
        (!crumbs.is_empty()).then(|| Notice::Crumbs { nodes: crumbs.iter().sum(), components: crumbs.len() }),
    )
}

/// Each large component chooses its own k. The largest one's clusters set the size of a crumb.
fn plan_freely(
    graph: &Graph,
    components: &Components,
    options: &Options,
    context: &Context,
) -> Result<Plan, Error> {
    let has_peers = count_large(&components.sizes, components.sizes[0] as f64) > 1;
    let choose_for = |nodes: &[u32]| choose(&graph.subgraph(nodes), has_peers, options, context);
    let choice = choose_for(&components.members(1)[0])?;
    let large = count_large(&components.sizes, components.sizes[0] as f64 / choice.k as f64);
    let mut parts = Vec::new();
    for nodes in components.members(large) {
        let k = if parts.is_empty() { choice.k } else { choose_for(&nodes)?.k };
        parts.push(Part { nodes, k });
    }
    let mut notices = crumbs(&components.sizes, large);
    notices.extend((large == 1 && choice.k == 1).then_some(Notice::NoGroups));
    Ok(Plan { parts, choice: Some(choice), notices })
}

/// An average cluster is a k-th of the k largest components.
fn plan_for(
    k: usize,
    graph: &Graph,
    components: &Components,
    options: &Options,
    context: &Context,
) -> Result<Plan, Error> {
    let sizes = &components.sizes[..];
    let nodes_in = |count: usize| sizes.iter().take(count).filter(|&&size| size > 1).sum::<usize>();
    if !(1..=nodes_in(sizes.len())).contains(&k) {
        return Err(Error::Count { k, nodes: nodes_in(sizes.len()) });
    }
    let mut large = count_large(sizes, nodes_in(k) as f64 / k as f64);
    let mut nodes = nodes_in(large);
    while nodes < k {
        (nodes, large) = (nodes + sizes[large], large + 1);
    }
    let (members, mut notices) = (components.members(large), crumbs(sizes, large));
    let parts = if large > k {
        notices.push(Notice::Lumped { components: large });
        lump(members, k)
    } else {
        share_out(k, graph, members, options, context)?
    };
    Ok(Plan { parts, choice: None, notices })
}

/// Each component, from the largest down, joins the cluster that is smallest so far.
fn lump(components: Vec<Vec<u32>>, k: usize) -> Vec<Part> {
    let mut parts: Vec<Part> = (0..k).map(|_| Part { nodes: Vec::new(), k: 1 }).collect();
    let mut smallest: BinaryHeap<_> = (0..k).map(|part| Reverse((0, part))).collect();
    for nodes in components {
        let Reverse((size, part)) = &mut *smallest.peek_mut().expect("k is at least 1");
        *size += nodes.len();
        parts[*part].nodes.extend(nodes);
    }
    parts.iter_mut().for_each(|part| part.nodes.sort_unstable());
    parts
}

/// Each component gets one cluster, and the rest go where cuts are cheapest: to the eigenvalues that are
/// closest to their component's first. None gets over three times its share by size.
fn share_out(
    k: usize,
    graph: &Graph,
    components: Vec<Vec<u32>>,
    options: &Options,
    context: &Context,
) -> Result<Vec<Part>, Error> {
    let (spare, total) = (k - components.len(), components.iter().map(Vec::len).sum::<usize>());
    let mut parts: Vec<Part> = components.into_iter().map(|nodes| Part { nodes, k: 1 }).collect();
    if let [only] = &mut parts[..] {
        only.k = k;
        return Ok(parts);
    }
    let mut cuts = Vec::new();
    for (index, Part { nodes, .. }) in parts.iter().enumerate() {
        let most = (3 * k * nodes.len()).div_ceil(total).min(nodes.len()).min(spare + 1);
        if most > 1 {
            let values = Spectrum::of_matrix(
                &graph.subgraph(nodes),
                Matrix::Regularized(1.0),
                most,
                2,
                options,
                context,
            )?
            .values;
            cuts.extend(values[1..most].iter().map(|value| (value / values[0], index)));
        }
    }
    cuts.sort_by(|a, b| b.0.total_cmp(&a.0));
    cuts[..spare].iter().for_each(|&(_, index)| parts[index].k += 1);
    Ok(parts)
}
