//! Points that lie far from all others.

use eigencut_graph::Components;
use eigencut_runtime::Context;

use crate::search::{Nearest, nearest};
use crate::{Cloud, Error, Site, quantile};

/// Fewer points are no group.
const LEAST_GROUP: u32 = 5;

/// Where the reaches of ordinary points end: two spreads beyond the ninth decile of their logarithms, where a spread is from
/// the median to that decile. About one Gaussian point in 10,000 lies beyond it in many dimensions, and one in 500 in a plane.
#[derive(Clone, Copy, Debug)]
pub struct Fence {
    end: f32,
    spread: f32,
}

impl Fence {
    /// On a grid all reaches are equal, and those at its corners are twice as long.
    const LEAST_SPREAD_BY_DIMENSION: f32 = 1.0;

    /// That of these sites, of which there is at least one.
    pub fn of(sites: impl Iterator<Item = Site>) -> Self {
        let (reaches, slopes): (Vec<f32>, Vec<f32>) = sites.map(|site| (site.reach, site.slope)).unzip();
        let [median, decile] = [0.5, 0.9].map(|share| quantile(reaches.clone(), share).ln());
        let spread = (decile - median).max(Self::LEAST_SPREAD_BY_DIMENSION * quantile(slopes, 0.5)).max(0.01);
        Self { end: decile + 2.0 * spread, spread }
    }

    fn is_beyond(self, site: Site) -> bool {
        site.reach.ln() > self.end
    }

    /// From 1 for an ordinary point, through ½ at the fence, to 0.
    pub fn typicality(self, site: Site) -> f32 {
        (1.0 + (4.0 * (site.reach.ln() - self.end) / self.spread).exp()).recip()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Ordinary,
    Outlier,
    /// An outlier with enough copies to be a group.
    Apart,
}

pub struct Outliers {
    pub roles: Vec<Role>,
    /// In these lists, an outlier has one ordinary point.
    pub nearest: Nearest,
}

impl Outliers {
    /// Also takes the mass of the outliers from the `cloud`.
    pub fn of(cloud: &mut Cloud, mut lists: Nearest, context: &Context) -> Result<Self, Error> {
        let roles = roles(cloud, &lists);
        let with = |role: Role| {
            Vec::from_iter((0..roles.len() as u32).filter(|&point| roles[point as usize] == role))
        };
        let is_ordinary = |point: u32| roles[point as usize] == Role::Ordinary;
        let mut lost = Vec::new();
        for outlier in with(Role::Outlier) {
            cloud.sites[outlier as usize].mass = 0.0;
            let anchor = lists.others(outlier).find(|other| is_ordinary(other.point()));
            match anchor {
                Some(anchor) => lists.keep_only(outlier, anchor),
                None => lost.push(outlier),
            }
        }
        if !lost.is_empty() {
            let ordinary = with(Role::Ordinary);
            for (query, found) in
                nearest(&cloud.space.select(&ordinary), Some(&cloud.space.select(&lost)), 1, context)?.rows()
            {
                lists.keep_only(lost[query as usize], found[0].renamed(ordinary[found[0].point() as usize]));
            }
        }
        Ok(Self { roles, nearest: lists })
    }
}

fn roles(Cloud { sites, .. }: &Cloud, lists: &Nearest) -> Vec<Role> {
    // Where every point is a neighbour of every other, a reach may well lead to another group.
    if lists.count() == lists.width {
        return vec![Role::Ordinary; sites.len()];
    }
    let fence = Fence::of(sites.iter().copied());
    let is_far = lists.map(|point| fence.is_beyond(sites[point as usize]));
    // Points that keep to each other, and are mostly far, are a sparse group of their own.
    let groups = Components::of_links(sites.len(), |point| {
        lists.others(point).take(LEAST_GROUP as usize).map(|other| other.point())
    });
    let mut far = vec![0; groups.sizes.len()];
    groups
        .labels
        .iter()
        .zip(&is_far)
        .for_each(|(&group, &is_far)| far[group as usize] += usize::from(is_far));
    let is_stray = |point: u32| {
        let group = groups.labels[point as usize] as usize;
        is_far[point as usize] && 2 * far[group] < groups.sizes[group]
    };
    let usual = quantile(sites.iter().map(|site| site.weight).collect(), 0.5);
    lists.map(|point| {
        // An ordinary point has a neighbour that is one too.
        let is_outlier = is_stray(point) || lists.others(point).all(|other| is_stray(other.point()));
        match is_outlier {
            false => Role::Ordinary,
            true if sites[point as usize].weight / usual >= LEAST_GROUP => Role::Apart,
            true => Role::Outlier,
        }
    })
}
