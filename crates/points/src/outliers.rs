//! Points that lie far from all others.

use eigencut_graph::Components;
use eigencut_runtime::Context;

use crate::search::{Nearest, nearest};
use crate::{Cloud, Error, Site, quantile};

/// Fewer points are no group.
const LEAST_GROUP: u32 = 5;
/// Around a point of a group, the ball up to the nearest outsider has this many times the volume of that within its reach. Among
/// random points it would hold 40 of them.
const APART: f32 = 8.0;

/// Where the reaches of ordinary points end: two spreads beyond the ninth decile of their logarithms, where a spread is from
/// the median to that decile. About one Gaussian point in 10,000 lies beyond it in many dimensions, and one in 250 at most in a plane.
#[derive(Clone, Copy, Debug)]
pub struct Fence {
    end: f32,
    spread: f32,
}

impl Fence {
    /// That of these sites, of which there is at least one.
    pub fn of(sites: impl Iterator<Item = Site>) -> Self {
        let (reaches, slopes): (Vec<f32>, Vec<f32>) = sites.map(|site| (site.reach, site.slope)).unzip();
        let [median, decile] = [0.5, 0.9].map(|share| quantile(reaches.clone(), share).ln());
        // On a grid all reaches are equal but for its edges, which have half of the density.
        let spread = (decile - median).max(quantile(slopes, 0.5)).max(0.01);
        Self { end: decile + 2.0 * spread, spread }
    }

    fn is_beyond(self, site: Site) -> bool {
        site.reach.ln() > self.end
    }

    /// Whether it is beyond the ninth decile.
    fn is_near(self, site: Site) -> bool {
        site.reach.ln() > self.end - 2.0 * self.spread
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
    /// An outlier with enough copies to be a group, and with even its nearest neighbour beyond the fence.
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

fn roles(cloud @ Cloud { sites, .. }: &Cloud, lists: &Nearest) -> Vec<Role> {
    // Where every point is a neighbour of every other, a reach may well lead to another group.
    if lists.count() == lists.width {
        return vec![Role::Ordinary; sites.len()];
    }
    let fence = Fence::of(sites.iter().copied());
    let is_far = lists.map(|point| fence.is_beyond(sites[point as usize]));
    // Points that keep to each other, and are mostly far and apart from the rest, are a sparse group of their own.
    let groups = Components::of_links(sites.len(), |point| {
        lists.others(point).take(LEAST_GROUP as usize).map(|other| other.point())
    });
    let (mut far, least_ratio) = (vec![0; groups.sizes.len()], APART.powf(cloud.dimension().recip()));
    for point in (0..sites.len()).filter(|&point| is_far[point]) {
        let outsider = lists
            .others(point as u32)
            .find(|other| groups.labels[other.point() as usize] != groups.labels[point]);
        far[groups.labels[point] as usize] +=
            usize::from(outsider.is_none_or(|other| other.distance() > least_ratio * sites[point].reach));
    }
    let is_stray = lists.map(|point: u32| {
        let group = groups.labels[point as usize] as usize;
        is_far[point as usize] && 2 * far[group] < groups.sizes[group]
    });
    let usual = quantile(sites.iter().map(|site| site.weight).collect(), 0.5);
    lists.map(|point| {
        // Nearly far points among outliers would be left as a component of their own.
        let strays = lists.others(point).filter(|other| is_stray[other.point() as usize]).count();
        let is_among_strays = if fence.is_near(sites[point as usize]) {
            2 * strays >= lists.width
        } else {
            strays + 1 == lists.width
        };
        let is_outlier = is_stray[point as usize] || is_among_strays;
        let site = sites[point as usize];
        match is_outlier {
            false => Role::Ordinary,
            true if site.weight / usual >= LEAST_GROUP && site.spacing.ln() > fence.end => Role::Apart,
            true => Role::Outlier,
        }
    })
}
