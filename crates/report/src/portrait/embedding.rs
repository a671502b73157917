//! The embedding, projected on a plane.

use std::f64::consts::TAU;

use eigencut::sbm::derive_seed;
use eigencut::{Clustering, UNASSIGNED};
use faer::prelude::Solve;
use faer::{Mat, Side};

use crate::nodes::color;
use crate::plot::{Axis, Marks, Panel};

const MOST_POINTS: usize = 4000;
const MOST_COORDINATES: usize = 512;

pub fn view(found: &Clustering) -> Option<(Panel, String)> {
    let (rows, k) = (found.embedding.as_ref().filter(|_| found.cut_into > 1)?, found.sizes.len());
    let assigned = found.labels.len() - found.unassigned();
    let is_drawn = |&node: &usize| {
        found.labels[node] != UNASSIGNED
            && (derive_seed(0, node as u64) % assigned as u64) < MOST_POINTS as u64
    };
    let nodes: Vec<usize> = (0..found.labels.len()).filter(is_drawn).collect();
    let width = rows.width().min(MOST_COORDINATES);
    let mut points = Mat::from_fn(nodes.len(), width, |point, j| f64::from(rows.row(nodes[point])[j]));

    let (plane, axes, mut caption) = if width == 1 {
        let plane = Mat::from_fn(nodes.len(), 2, |point, j| [nodes[point] as f64, points[(point, 0)]][j]);
        (plane, ["node", "coordinate"], "Each node's one coordinate.".to_owned())
    } else {
        for column in points.col_iter_mut() {
            let mean = column.as_ref().sum() / nodes.len() as f64;
            column.iter_mut().for_each(|entry| *entry -= mean);
        }
        let mut gram = points.transpose() * &points;
        if k <= 3 {
            let axes = gram.self_adjoint_eigen(Side::Lower).ok()?;
            let caption = format!("The two principal components of the {width} coordinates.");
            (
                &points * axes.U().reverse_cols().subcols(0, 2),
                ["first component", "second component"],
                caption,
            )
        } else {
            // Least squares, with a little damping because the coordinates need not be independent.
            let damping = 1e-3 * gram.norm_max();
            (0..width).for_each(|j| gram[(j, j)] += damping);
            let angle = |point: usize| TAU * f64::from(found.labels[nodes[point]]) / k as f64;
            let circle = Mat::from_fn(nodes.len(), 2, |point, j| [angle(point).cos(), angle(point).sin()][j]);
            let caption = format!(
                "The linear projection of {width} coordinates that comes closest to placing the clusters on a circle. \
                 Clusters that overlap here can be apart in other directions."
            );
            (&points * gram.llt(Side::Lower).ok()?.solve(points.transpose() * circle), ["x", "y"], caption)
        }
    };
    if width < rows.width() {
        caption += &format!(" These are the first of {} coordinates.", rows.width());
    }
    if nodes.len() < assigned {
        caption += &format!(" It shows a random sample of {} nodes.", nodes.len());
    }

    let mut clusters = vec![Vec::new(); k];
    for (point, &node) in plane.row_iter().zip(&nodes) {
        clusters[found.labels[node] as usize].push((point[0], point[1]));
    }
    let marks = if nodes.len() <= 300 { Marks::Discs } else { Marks::Dots };
    let series =
        clusters.into_iter().zip(0..).map(|(dots, label)| marks(dots).series("", color(label))).collect();
    let [x, y] = [0, 1].map(|j| Axis::around(axes[j], plane.col(j).iter().copied()));
    Some((Panel::new("Embedding", x, y, series), caption))
}
