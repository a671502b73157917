//! How many clusters each component gets.

use eigencut_runtime::Context;

use crate::component::Component;
use crate::groups::Groups;
use crate::prepare::{Prepared, Totals};
use crate::share::share_out;
use crate::{Error, Finding, Method, Options, Reason};

/// A component has peers if the others that are not small have this share of the nodes in such components.
const PEERS: f64 = 0.1;

pub struct Plan<'a> {
    /// The number of clusters of each component that has edges.
    pub counts: Vec<usize>,
    /// The components that need work, from the largest down. Each of the others is one cluster, or in none.
    pub tasks: Vec<Task<'a>>,
    /// Why the largest has its number, if k was not given.
    pub reason: Option<Reason>,
}

pub struct Task<'a> {
    pub index: usize,
    pub component: Component<'a>,
    /// Its clusters, if choosing their number has already found them.
    pub groups: Option<Groups>,
}

/// Each component chooses its own groups. If k is given, those compete for the k clusters.
pub fn plan<'a>(
    prepared: &Prepared,
    options: &'a Options<'a>,
    context: &'a Context<'a>,
) -> Result<Plan<'a>, Error> {
    let Prepared { graph, components, totals, .. } = prepared;
    let nodes = totals.iter().map(|own| own.nodes).sum();
    let mut counts = match options.k {
        Some(k) if !(1..=nodes).contains(&k) => return Err(Error::Count { k, nodes }),
        Some(k) => share_out(k, totals, &[]),
        None => vec![1; totals.len()],
    };
    let mut members = components.members(totals.len());
    let mut task = |index: usize| {
        let component =
            Component::new(graph, std::mem::take(&mut members[index]), totals[index].share, options, context);
        Task { index, component, groups: None }
    };

    // If no other component can win a cluster even from arbitrary cuts of the largest, there is nothing to compare.
    let is_open = options.k.is_none_or(|k| counts[0] < k);
    let (mut tasks, mut shares, mut reason) = (Vec::new(), vec![Vec::new(); totals.len()], Reason::Component);
    let large: usize = totals.iter().filter(|own| !own.is_small).map(|own| own.nodes).sum();
    for (index, &Totals { nodes, share, .. }) in
        totals.iter().enumerate().filter(|own| is_open && !own.1.is_small)
    {
        let task = task(index);
        let (groups, why) = task.component.choose((large - nodes) as f64 >= PEERS * large as f64)?;
        (counts[index], reason) = (groups.k, if index == 0 { why } else { reason });
        if options.k.is_none() && why == Reason::NoGroups {
            task.component.note_randomness(Finding::NoGroups);
        } else if options.k.is_some() {
            let volumes = &task.component.level(&groups).volumes;
            shares[index] = volumes
                .iter()
                .map(|volume| share * volume / task.component.graph.arc_count() as f64)
                .collect();
            shares[index].sort_by(|a, b| b.total_cmp(a));
        }
        tasks.push(Task { groups: Some(groups), ..task });
    }
    if let Some(k) = options.k.filter(|_| is_open) {
        counts = share_out(k, totals, &shares);
    }

    tasks.retain(|task| counts[task.index] > 0);
    for Task { index, groups, .. } in &mut tasks {
        groups.take_if(|groups| groups.k != counts[*index] || options.method == Method::Normalized);
    }
    let needs_work =
        |index: usize| counts[index] > 1 || options.max_size.is_some_and(|most| totals[index].nodes > most);
    let is_new = |index: usize| !is_open || totals[index].is_small;
    tasks.extend((0..totals.len()).filter(|&index| is_new(index) && needs_work(index)).map(task));
    tasks.sort_by_key(|task| task.index);
    Ok(Plan { counts, tasks, reason: options.k.is_none().then_some(reason) })
}
