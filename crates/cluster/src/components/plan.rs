//! How many clusters each component gets, and its work on them.

use std::collections::HashMap;

use eigencut_graph::{Components, Kind};
use eigencut_runtime::Context;
use rayon::prelude::*;

use super::Part;
use super::prepare::Prepared;
use super::share::share_out;
use crate::candidate::{Basis, Candidate};
use crate::evidence::Evidence;
use crate::problem::{PEERS, Place, Problem};
use crate::select::select;
use crate::{Error, Options, Reason, Route};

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
    prepared: &'a Prepared<'a>,
    members: Vec<Vec<u32>>,
    /// The nodes in components that are not small.
    large: usize,
    options: &'a Options<'a>,
    context: &'a Context<'a>,
}

impl<'a> Plan<'a> {
    pub fn new(prepared: &'a Prepared<'a>, options: &'a Options<'a>, context: &'a Context<'a>) -> Self {
        let Prepared { components, totals, .. } = prepared;
        let large = totals.iter().filter(|own| !own.is_small).map(|own| own.nodes).sum();
        Self { prepared, members: components.members(totals.len()), large, options, context }
    }

    fn evidence(&self, index: usize, k: Option<usize>) -> Evidence<'a> {
        let (Self { prepared, options, context, large, .. }, own) = (self, self.prepared.totals[index]);
        let has_peers = large.saturating_sub(own.nodes) as f64 >= PEERS * *large as f64;
        let place = Place { share: own.share, has_peers };
        Evidence::new(|| {
            let nodes = &self.members[index];
            let cloud = prepared.cloud.map(|cloud| cloud.select(nodes));
            Problem::new(prepared.graph.subgraph(nodes), cloud, k, place, options, context)
        })
    }

    fn part(&mut self, index: usize, evidence: Evidence, winner: Candidate) -> Result<Part, Error> {
        Part::new(std::mem::take(&mut self.members[index]), evidence, winner)
    }

    /// Each component chooses its own groups.
    pub fn without_k(self) -> Result<Parts, Error> {
        let totals = &self.prepared.totals;
        let (is_signed, max_size) = (self.prepared.graph.kind() == Kind::Signed, self.options.max_size);
        let needs_work = |&index: &usize| {
            let own = totals[index];
            own.nodes > 1 && (!own.is_small || is_signed || max_size.is_some_and(|most| own.nodes > most))
        };
        let part = |&index: &usize| {
            let evidence = self.evidence(index, None);
            let winner =
                if totals[index].is_small { tied_pieces(&evidence) } else { select(&evidence, None)? };
            Part::new(self.members[index].clone(), evidence, winner)
        };
        // The members of a team must take the components in the same order.
        let indices = Vec::from_iter((0..totals.len()).filter(needs_work));
        let parts: Vec<Part> = match self.context.team {
            Some(_) => indices.iter().map(part).collect::<Result<_, _>>()?,
            None => indices.par_iter().with_max_len(1).map(part).collect::<Result<_, _>>()?,
        };
        let mut counts = vec![1; totals.len()];
        indices.iter().zip(&parts).for_each(|(&index, part)| counts[index] = part.rated.k);
        let reason = if indices.first() == Some(&0) { parts[0].reason } else { Reason::Component };
        Ok(Parts { counts, parts, reason: Some(reason) })
    }

    /// The components' own groups compete for the `k` clusters. One that wins another number is cut into that.
    pub fn with_k(mut self, k: usize) -> Result<Parts, Error> {
        let totals = &self.prepared.totals;
        let nodes = totals.iter().map(|own| own.nodes).sum();
        if !(1..=nodes).contains(&k) {
            return Err(Error::Count { k, nodes });
        }
        // If no other component can win a cluster even from arbitrary cuts of the largest, there is nothing to compare.
        let is_open = share_out(k, totals, &[])[0] < k;
        let (mut chosen, mut shares) = (HashMap::new(), vec![Vec::new(); totals.len()]);
        for (index, own) in
            totals.iter().enumerate().filter(|own| is_open && own.1.nodes > 1 && !own.1.is_small)
        {
            let evidence = self.evidence(index, None);
            let groups = select(&evidence, None)?;
            let volumes = evidence.finest().totals(&groups.labels, groups.k()).0;
            let total = volumes.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            shares[index].extend(volumes.iter().map(|volume| own.share * volume / total));
            shares[index].sort_by(|a, b| b.total_cmp(a));
            // One that is whole is unlikely to need its evidence again, but the largest gives the trace.
            if index == 0 || groups.k() > 1 {
                chosen.insert(index, (evidence, groups));
            }
        }

        let (counts, mut parts) = (share_out(k, totals, &shares), Vec::new());
        for (index, &count) in counts.iter().enumerate().filter(|own| *own.1 > 0) {
            let evidence = match chosen.remove(&index) {
                Some((evidence, groups)) if groups.k() == count => {
                    parts.push(self.part(index, evidence, groups)?);
                    continue;
                }
                Some((evidence, _)) if evidence.problem.trees.len() == 0 => evidence,
                None if count == 1 => continue,
                _ => self.evidence(index, Some(count)),
            };
            let winner = select(&evidence, Some(count))?;
            parts.push(self.part(index, evidence, winner)?);
        }
        Ok(Parts { counts, parts, reason: None })
    }
}

/// A small component is one cluster, except that nodes which only negative edges join stay apart.
fn tied_pieces(evidence: &Evidence) -> Candidate {
    let Components { labels, sizes } = Components::of(&evidence.finest().graph);
    let basis = Basis::Known(vec![1.0; labels.len()]);
    Candidate::counted(evidence, labels, sizes.len(), Route::Whole, Reason::Component, basis)
}
