//! How many clusters each component gets, and its work on them.

use std::collections::HashMap;

use eigencut_graph::Kind;
use eigencut_runtime::Context;

use crate::component::Component;
use crate::finish::Part;
use crate::prepare::{Prepared, Totals};
use crate::share::share_out;
use crate::{Error, Finding, Method, Options, Reason};

/// A component has peers if the others that are not small have this share of the nodes in such components.
const PEERS: f64 = 0.1;

/// The components that have edges, from the largest down.
pub struct Parts {
    /// The number of clusters of each.
    pub counts: Vec<usize>,
    /// Those that needed work. Each of the others is one cluster, or in none.
    pub parts: Vec<Part>,
    /// Why the largest has its number, if k was not given.
    pub reason: Option<Reason>,
}

pub struct Plan<'a> {
    prepared: &'a Prepared,
    members: Vec<Vec<u32>>,
    /// The nodes in components that are not small.
    large: usize,
    options: &'a Options<'a>,
    context: &'a Context<'a>,
}

impl<'a> Plan<'a> {
    pub fn new(prepared: &'a Prepared, options: &'a Options<'a>, context: &'a Context<'a>) -> Self {
        let Prepared { components, totals, .. } = prepared;
        let large = totals.iter().filter(|own| !own.is_small).map(|own| own.nodes).sum();
        Self { prepared, members: components.members(totals.len()), large, options, context }
    }

    fn component(&self, index: usize) -> Component<'a> {
        let Self { prepared, options, context, .. } = *self;
        Component::new(
            &prepared.graph,
            self.members[index].clone(),
            prepared.totals[index].share,
            options,
            context,
        )
    }

    fn has_peers(&self, index: usize) -> bool {
        (self.large - self.prepared.totals[index].nodes) as f64 >= PEERS * self.large as f64
    }

    /// Each component chooses its own groups.
    pub fn without_k(self) -> Result<Parts, Error> {
        let totals = &self.prepared.totals;
        let (mut counts, mut parts, mut reason) = (vec![1; totals.len()], Vec::new(), Reason::Component);
        let is_signed = self.prepared.graph.kind() == Kind::Signed;
        let needs_work = |own: &Totals| {
            !own.is_small || is_signed || self.options.max_size.is_some_and(|most| own.nodes > most)
        };
        for (index, own) in totals.iter().enumerate().filter(|own| needs_work(own.1)) {
            let component = self.component(index);
            let (groups, why) = if own.is_small {
                (component.tied_pieces(), Reason::Component)
            } else {
                component.choose(self.has_peers(index))?
            };
            if why == Reason::NoGroups {
                component.note_randomness(Finding::NoGroups);
            }
            let k = groups.k;
            let part = component.finish(groups, k)?;
            if index == 0 {
                reason = if part.groups.k > k { Reason::MaxSize } else { why };
            }
            counts[index] = part.groups.k;
            parts.push(part);
        }
        Ok(Parts { counts, parts, reason: Some(reason) })
    }

    /// The components' own groups compete for the `k` clusters. One that wins another number is cut into that.
    pub fn with_k(self, k: usize) -> Result<Parts, Error> {
        let totals = &self.prepared.totals;
        let nodes = totals.iter().map(|own| own.nodes).sum();
        if !(1..=nodes).contains(&k) {
            return Err(Error::Count { k, nodes });
        }
        // If no other component can win a cluster even from arbitrary cuts of the largest, there is nothing to compare.
        let is_open = share_out(k, totals, &[])[0] < k;
        let (mut chosen, mut shares) = (HashMap::new(), vec![Vec::new(); totals.len()]);
        for (index, own) in totals.iter().enumerate().filter(|own| is_open && !own.1.is_small) {
            let component = self.component(index);
            let (groups, _) = component.choose(self.has_peers(index))?;
            let volumes = &component.level(&groups).volumes;
            shares[index]
                .extend(volumes.iter().map(|volume| own.share * volume / component.graph.arc_count() as f64));
            shares[index].sort_by(|a, b| b.total_cmp(a));
            // One that is whole is unlikely to need its evidence again, but the largest gives the trace.
            if index == 0 || groups.k > 1 {
                chosen.insert(index, (component, groups));
            }
        }

        let (counts, mut parts) = (share_out(k, totals, &shares), Vec::new());
        for (index, &count) in counts.iter().enumerate() {
            let (component, groups) = match chosen.remove(&index) {
                Some((component, groups)) if count > 0 => (component, Some(groups)),
                None if count > 1 => (self.component(index), None),
                _ => continue,
            };
            let groups =
                groups.filter(|groups| groups.k == count && self.options.method != Method::Normalized);
            let groups = groups.map_or_else(|| component.cut(count), Ok)?;
            parts.push(component.finish(groups, count)?);
        }
        Ok(Parts { counts, parts, reason: None })
    }
}
