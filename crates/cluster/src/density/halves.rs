//! A valley across the principal axis of some points.
//!
//! It shows groups that their graph does not: in many dimensions, the points of a wide cloud may all be nearer to those of a tight
//! one than to each other.

use eigencut_graph::Graph;
use eigencut_points::{Cloud, Site, thinned};
use eigencut_runtime::keyed_uniform;

use super::dip::{Place, Profile};
use crate::labels::Rated;

/// Steps of the power method. An axis with a valley has several times the variance of the noise, and emerges in fewer.
const STEPS: usize = 6;
const SAMPLE: usize = 1024;

/// The two sides of a valley among these `nodes`, if its [dip](Profile::dip) is over `least`.
pub fn halves(graph: &Graph, cloud: &Cloud, nodes: &[u32], least: f64) -> Option<Rated> {
    let is_valley = |axis: &Axis| Profile::new(axis.points.iter().copied(), axis.length).dip(0.5) > least;
    if nodes.len() > SAMPLE {
        Axis::of(cloud, &thinned(nodes, SAMPLE)).filter(is_valley)?;
    }
    let Axis { points, .. } = Axis::of(cloud, nodes).filter(is_valley)?;
    let labels = Vec::from_iter(points.iter().map(|(place, _)| u32::from(place.along > 0.5)));

    let crossings = nodes.iter().enumerate().flat_map(|(at, &node)| {
        let (labels, place) = (&labels, points[at].0);
        let crosses = move |edge: &(usize, f64)| {
            nodes.binary_search(&(edge.0 as u32)).is_ok_and(|other| labels[other] != labels[at])
        };
        graph.edges(node as usize).filter(crosses).map(move |(_, weight)| (place, (weight as f32).max(1e-30)))
    });
    let all = || points.iter().map(|(place, site)| (*place, site.mass));
    if !Place::mean(crossings).is_between(Place::mean(all())) {
        return None;
    }
    // Along the axis, the halves are two Gaussians of one width.
    let from_center = |(place, mass): (Place, f32)| {
        (Place { aside: place.along.min(1.0 - place.along).powi(2), ..place }, mass)
    };
    let variance = Place::mean(all().map(from_center)).aside.max(1e-6);
    let confidence =
        all().map(|(place, _)| (1.0 + (-(place.along - 0.5).abs() / variance).exp()).recip()).collect();
    Some(Rated { labels, k: 2, confidence, findings: Vec::new() })
}

/// Points along their principal axis, from the centre of one half to that of the other, whose squared distance is `length`.
struct Axis {
    points: Vec<(Place, Site)>,
    length: f32,
}

impl Axis {
    fn of(cloud: &Cloud, nodes: &[u32]) -> Option<Self> {
        let (rows, sites) =
            (cloud.rows(nodes), Vec::from_iter(nodes.iter().map(|&node| cloud.sites[node as usize])));
        let random = |node: usize| Place { along: keyed_uniform(0, node) as f32, aside: 0.0 };
        let (mut places, mut length) = (Vec::from_iter((0..nodes.len()).map(random)), 0.0);
        for _ in 0..STEPS {
            // The covariance times an axis leads from the mean of one side to that of the other, with each point weighted by how far
            // out it is. Were the points merely sorted into sides, each would pull the axis its way, and open a valley.
            let middle =
                Place::mean(places.iter().zip(&sites).map(|(&place, site)| (place, site.mass))).along;
            let centers = [-1.0, 1.0].map(|sign: f32| {
                let weights =
                    places.iter().zip(&sites).map(|(place, site)| sign * (place.along - middle) * site.mass);
                rows.mean(weights.enumerate().filter(|weighted| weighted.1 > 0.0))
            });
            length = Some(centers[0].square_to(&centers[1])).filter(|length| length.is_normal())?;
            places = rows
                .squares_to(centers.each_ref(), 0..nodes.len())
                .into_iter()
                .map(|squares| Place::new(squares, length))
                .collect();
        }
        let mut points = Vec::from_iter(places.into_iter().zip(sites));
        let [low, high] = two_means(&points)?;
        for (Place { along, aside }, _) in &mut points {
            (*along, *aside) = ((*along - low) / (high - low), *aside / (high - low).powi(2));
        }
        Some(Self { points, length: length * (high - low).powi(2) })
    }
}

/// The centres of the two parts of a line that leave the least variance (Otsu).
fn two_means(points: &[(Place, Site)]) -> Option<[f32; 2]> {
    let mut sorted = Vec::from_iter(
        points
            .iter()
            .filter(|point| point.1.mass > 0.0)
            .map(|(place, site)| [place.along, site.mass].map(f64::from)),
    );
    sorted.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let add = |[sum, total]: [f64; 2], &[along, mass]: &[f64; 2]| [sum + along * mass, total + mass];
    let (all, mut before, mut best) = (sorted.iter().fold([0.0; 2], add), [0.0; 2], (0.0, None));
    for point in sorted.split_last()?.1 {
        before = add(before, point);
        let [low, high] = [before[0] / before[1], (all[0] - before[0]) / (all[1] - before[1])];
        let explained = before[1] * (all[1] - before[1]) * (high - low).powi(2);
        if explained > best.0 {
            best = (explained, Some([low as f32, high as f32]));
        }
    }
    best.1.filter(|[low, high]| low < high)
}
