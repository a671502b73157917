//! The patches of a cloud of points: how dense each is, where they touch, and a sample of their points.

use eigencut_graph::Graph;
use eigencut_points::{Cloud, Rows, Site, thinned};
use rayon::prelude::*;

use super::dip::{Place, Profile};
use crate::labels::members;
use crate::model::Counts;

/// The points that are sampled from an average patch, and the most that one test reads. They show a dip of a third.
const SAMPLE: usize = 512;
const MOST_READ: usize = 4096;
/// A first look takes one in this many, and sees a dip at less than half its strength.
const GLANCE: usize = 6;
/// The edges that show where a border lies.
const CROSSINGS: usize = 16;
/// Two arcs of a quarter of a circle meet about this far from the line between their centres, in squares of its length.
const ROUND_A_BEND: f32 = 0.1;
/// Up to this many dimensions, the distance to a point's neighbours shows the density. Estimates for a solid come out at up to 3.2.
const FEW_DIMENSIONS: f32 = 3.4;

/// Where two patches touch.
pub struct Border {
    pub patches: [u32; 2],
    /// The weight of the edges across it.
    pub weight: f64,
    /// The logarithm of the density on its densest edge.
    pub saddle: f32,
    /// The rows of the ends of its heaviest edge, and then of some that are drawn by weight.
    crossings: Vec<u32>,
}

/// Whose points may fill a valley between two groups.
#[derive(Clone, Copy, PartialEq)]
pub enum Witnesses {
    /// All. In many dimensions, that hides valleys behind other groups.
    All,
    /// Only their own. That finds valleys between the patches of one round cloud, whose middle belongs to others.
    Own,
}

pub struct Survey {
    pub borders: Vec<Border>,
    /// The logarithm of the highest density in each patch, and its volume.
    pub peaks: Vec<f32>,
    pub volumes: Vec<f64>,
    dimension: f32,
    dispersion: f64,
    /// The share of the points that are sampled.
    share: f32,
    rows: Rows,
    sites: Vec<Site>,
    /// The rows of each patch's sample, and the patches that it touches.
    samples: Vec<std::ops::Range<u32>>,
    between: Graph,
}

impl Survey {
    pub fn new(graph: &Graph, cloud: &Cloud, labels: &[u32], counts: &Counts) -> Self {
        let (dimension, patches, between) =
            (cloud.dimension(), members(labels, counts.len()), counts.layers[0].between.clone());
        let densities = densities(graph, &cloud.sites, dimension);
        let of_patch =
            |(patch, nodes): (usize, &Vec<u32>)| borders(graph, labels, &densities, &between, patch, nodes);
        let mut borders: Vec<Border> = patches.par_iter().enumerate().flat_map_iter(of_patch).collect();
        let peak =
            |nodes: &Vec<u32>| nodes.iter().map(|&node| densities[node as usize]).fold(f32::MIN, f32::max);

        let (mut nodes, mut samples) = (Vec::new(), Vec::new());
        for own in &patches {
            let start = nodes.len() as u32;
            nodes.extend(thinned(own, (own.len() * SAMPLE * patches.len()).div_ceil(labels.len())));
            samples.push(start..nodes.len() as u32);
        }
        for end in borders.iter_mut().flat_map(|border| &mut border.crossings) {
            nodes.push(std::mem::replace(end, nodes.len() as u32));
        }
        let sites = nodes.iter().map(|&node| cloud.sites[node as usize]).collect();
        Self {
            borders,
            peaks: patches.iter().map(peak).collect(),
            volumes: (0..counts.len()).map(|patch| counts.layers[0].volume(patch)).collect(),
            dimension,
            dispersion: cloud.dispersion(),
            share: ((SAMPLE * patches.len()) as f32 / labels.len() as f32).min(1.0),
            rows: cloud.rows(&nodes),
            sites,
            samples,
            between,
        }
    }

    pub fn has_many_dimensions(&self) -> bool {
        self.dimension > FEW_DIMENSIONS
    }

    /// The least dip of a real valley. It grows with the number of patches, as the largest of so many chance dips does. In fewer
    /// dimensions it grows faster, since fewer chance dips must then line up to cut a cloud.
    pub fn least_dip(&self) -> f64 {
        let chances = f64::from((4.0 / self.dimension).max(1.0)) * (self.peaks.len() as f64).ln();
        (self.dispersion * (4.0 + chances)).sqrt()
    }

    /// How many points would be expected in the empty ball across the heaviest edge of a `border`.
    pub fn gap(&self, border: usize) -> f64 {
        let [a, b] = [0, 1].map(|end| self.borders[border].crossings[end] as usize);
        let length = self.rows.squares_to([&self.rows.mean([(a, 1.0)].into_iter())], b..=b)[0][0].sqrt();
        5.0 * f64::from(length / (self.sites[a].reach + self.sites[b].reach)).powf(self.dimension.into())
    }

    /// The [dip](Profile::dip) between two groups of patches, which share these `borders`. There is none if they meet around a bend.
    pub fn dip(&self, groups: [&[u32]; 2], borders: &[usize], witnesses: Witnesses) -> Option<f64> {
        // A part of the points is enough to show that there are plenty.
        let read: usize = groups.concat().iter().map(|&patch| self.samples[patch as usize].len()).sum();
        let is_worthwhile = self.has_many_dimensions() && read >= SAMPLE;
        let glance = is_worthwhile.then(|| self.dip_of_every(GLANCE, groups, borders, witnesses)).flatten();
        glance.filter(|&dip| dip < 0.5).or_else(|| self.dip_of_every(1, groups, borders, witnesses))
    }

    fn dip_of_every(
        &self,
        step: usize,
        groups: [&[u32]; 2],
        borders: &[usize],
        witnesses: Witnesses,
    ) -> Option<f64> {
        let mut others = Vec::new();
        if witnesses == Witnesses::All {
            let mut own = groups.concat();
            others.extend(own.iter().flat_map(|&patch| self.between.neighbors(patch as usize)));
            own.sort_unstable();
            others.sort_unstable();
            others.dedup();
            others.retain(|patch| own.binary_search(patch).is_err());
        }
        // A small group is read whole, and large ones are thinned to match.
        let count =
            |patches: &[u32]| patches.iter().map(|&patch| self.samples[patch as usize].len()).sum::<usize>();
        let sizes = groups.map(count);
        let smaller = sizes[0].min(sizes[1]);
        let stride = (step * (sizes[0] + sizes[1]).div_ceil(MOST_READ).min(smaller.div_ceil(SAMPLE)))
            .min(smaller.div_ceil(SAMPLE / 16));
        let [first, second, others] = [groups[0], groups[1], &others].map(|patches| {
            let rows = patches.iter().flat_map(|&patch| self.samples[patch as usize].clone().step_by(stride));
            Vec::from_iter(rows.map(|row| row as usize))
        });

        let mass = |row: usize| self.sites[row].mass;
        let centers = [&first, &second].map(|rows| self.rows.mean(rows.iter().map(|&row| (row, mass(row)))));
        let length = Some(centers[0].square_to(&centers[1])).filter(|length| length.is_normal())?;
        let places = |rows: &[usize], side: Option<usize>| {
            let total: f32 = rows.iter().map(|&row| mass(row)).sum();
            let squares = self.rows.squares_to(centers.each_ref(), rows.iter().copied());
            Vec::from_iter(rows.iter().zip(squares).map(|(&row, mut squares)| {
                // In many dimensions each point would draw its centre toward itself, and so open a valley.
                if let Some(side) = side.filter(|_| 2.0 * mass(row) <= total) {
                    squares[side] *= (total / (total - mass(row))).powi(2);
                }
                (Place::new(squares, length), self.sites[row])
            }))
        };
        let own = [places(&first, Some(0)), places(&second, Some(1))];
        let is_convex =
            |side: usize| self.surrounds(&own[side], side as f32, length, self.share / stride as f32);
        if !(is_convex(0) && is_convex(1)) {
            return None;
        }
        let own = own.concat();

        let total: f64 = borders.iter().map(|&border| self.borders[border].weight).sum();
        // The middle of each border, and the points that lie on it.
        let (mut middles, mut crossings) = (Vec::new(), Vec::new());
        for Border { crossings: rows, weight, .. } in borders.iter().map(|&border| &self.borders[border]) {
            let (rows, share) =
                (Vec::from_iter(rows.iter().map(|&row| row as usize)), (weight / total) as f32);
            let middle = self.rows.mean(rows.iter().map(|&row| (row, 1.0)));
            middles.push((
                Place::new(centers.each_ref().map(|center| center.square_to(&middle)), length),
                share,
            ));
            crossings
                .extend(places(&rows, None).into_iter().map(|(place, _)| (place, share / rows.len() as f32)));
        }
        let border = Place::mean(crossings.into_iter());
        let middle = Place::mean(middles.into_iter());
        if groups[0].len().min(groups[1].len()) > 1 && middle.aside > ROUND_A_BEND
            || !middle.is_between(Place::mean(own.iter().map(|(place, site)| (*place, site.mass.min(1.0)))))
        {
            return None;
        }
        // The cylinder holds three quarters of their points, and the border.
        let mut asides = Vec::from_iter(own.iter().map(|(place, _)| place.aside));
        let radius = asides
            .select_nth_unstable_by(3 * own.len() / 4, f32::total_cmp)
            .1
            .max(border.aside * (1.0 + 1.5 / self.dimension));
        let within = own.into_iter().chain(places(&others, None)).filter(|(place, _)| place.aside <= radius);
        Some(Profile::new(within, length).dip(border.along))
    }

    /// Whether the centre of a group, at `along`, is at least half as dense as a typical one of its `points`. They are this `share` of
    /// all. The centre of a bent group lies outside it.
    fn surrounds(&self, points: &[(Place, Site)], along: f32, length: f32, share: f32) -> bool {
        let mut radii = Vec::from_iter(points.iter().map(|(_, site)| site.radius));
        let radius = *radii.select_nth_unstable_by(points.len() / 2, f32::total_cmp).1
            * share.powf(-self.dimension.recip());
        let is_near =
            |place: &Place| ((place.along - along).powi(2) + place.aside) * length <= radius * radius;
        points.iter().filter(|(place, _)| is_near(place)).count() >= (points.len() / 2).min(10)
    }
}

/// The logarithm of the density at each node, up to a constant: the mean of what the radii of its neighbours say.
fn densities(graph: &Graph, sites: &[Site], dimension: f32) -> Vec<f32> {
    let own: Vec<f32> =
        sites.par_iter().map(|site| site.crowding.ln() - dimension * site.radius.ln()).collect();
    let smoothed = |node: usize| {
        let around = graph.neighbors(node).iter().map(|&other| own[other as usize]);
        (own[node] + around.sum::<f32>()) / (1 + graph.arcs(node).len()) as f32
    };
    (0..own.len()).into_par_iter().map(smoothed).collect()
}

/// The borders of one `patch` with the later ones. Their crossings are nodes as yet.
fn borders(
    graph: &Graph,
    labels: &[u32],
    densities: &[f32],
    between: &Graph,
    patch: usize,
    nodes: &[u32],
) -> Vec<Border> {
    let new = |(other, weight): (usize, f64)| {
        let patches = [patch as u32, other as u32];
        (Border { patches, weight, saddle: f32::MIN, crossings: vec![0; 2] }, 0.0, 0.0)
    };
    let mut borders = Vec::from_iter(between.edges(patch).filter(|edge| edge.0 > patch).map(new));
    for &node in nodes {
        for (other, weight) in graph.edges(node as usize).filter(|edge| labels[edge.0] as usize > patch) {
            let Ok(at) = borders.binary_search_by_key(&labels[other], |border| border.0.patches[1]) else {
                continue;
            };
            let (border, seen, heaviest) = &mut borders[at];
            border.saddle = border.saddle.max(densities[node as usize].min(densities[other]));
            *seen += weight;
            if weight > *heaviest {
                *heaviest = weight;
                border.crossings[..2].copy_from_slice(&[node, other as u32]);
            }
            while border.crossings.len() + 1
                < (2.0 * CROSSINGS as f64 * *seen / border.weight).min(2.0 * CROSSINGS as f64) as usize
            {
                border.crossings.extend([node, other as u32]);
            }
        }
    }
    borders.into_iter().map(|(border, ..)| border).collect()
}
