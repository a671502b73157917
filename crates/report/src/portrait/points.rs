//! Points in a plane, where they lie.

use std::collections::BTreeMap;

use eigencut::Clustering;
use eigencut::points::Points;
use eigencut::sbm::derive_seed;

use crate::nodes::color;
use crate::plot::{Axis, Marks, Panel};

const MOST_POINTS: usize = 5000;

pub fn scatter(points: &Points, found: &Clustering) -> (Panel, String) {
    let (count, mut clusters) = (points.count(), BTreeMap::<u32, Vec<(f64, f64)>>::new());
    for point in
        (0..count).filter(|&point| derive_seed(0, point as u64) % (count as u64) < MOST_POINTS as u64)
    {
        let mut place = [0.0; 2];
        points.read(point, &mut place);
        clusters.entry(found.labels[point]).or_default().push(place.into());
    }
    let (xs, ys): (Vec<_>, Vec<_>) = clusters.values().flatten().copied().unzip();
    let caption = match xs.len() < count {
        true => format!("A random sample of {} points, where they lie.", xs.len()),
        false => "The points where they lie.".into(),
    };
    let marks = if count <= 300 { Marks::Discs } else { Marks::Dots };
    let series = clusters.into_iter().map(|(label, places)| marks(places).series("", color(label))).collect();
    (Panel::new("The points", Axis::around("x", xs), Axis::around("y", ys), series), caption)
}
