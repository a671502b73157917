//! Figures as data, and drawing them as SVG.

#![allow(missing_docs, reason = "it serves the experiments, and its plain fields say what they are")]

mod axis;
mod draw;
mod estimate;
mod legend;

pub use self::axis::Axis;
pub use self::draw::figure;
pub(crate) use self::draw::{css_color, rgb};
pub use self::estimate::Estimate;

/// Why a figure could not be drawn.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);

/// The colour of theory that belongs to no one series.
pub const BLACK: usize = usize::MAX;

const FONT: &str = "Helvetica, Arial, sans-serif";

type Curve = Vec<(f64, f64)>;

pub enum Marks {
    /// Points with confidence intervals.
    Measured(Vec<(f64, Estimate)>),
    Line(Curve),
    Dashed(Curve),
    /// Bars of one width, by centre and height.
    Bars(f64, Curve),
    Dots(Curve),
    /// Larger dots, for a few points.
    Discs(Curve),
    /// Small text beside points.
    Words(Vec<((f64, f64), String)>),
    /// Faint straight lines.
    Links(Vec<[(f64, f64); 2]>),
}

pub struct Series {
    /// Empty to stay out of the legend.
    pub label: String,
    /// An index into the palette. It also picks the shape of a point.
    pub color: usize,
    pub marks: Marks,
}

impl Marks {
    pub fn series(self, label: impl Into<String>, color: usize) -> Series {
        Series { label: label.into(), color, marks: self }
    }
}

/// Values on a grid, shown as colours from 0 to `top`.
pub struct Heat {
    pub label: &'static str,
    pub top: f64,
    /// (x, y, value).
    pub cells: Vec<(f64, f64, f64)>,
    /// If the values are written in the cells.
    pub decimals: Option<usize>,
}

impl Heat {
    /// The boundaries of the cells, along x and along y.
    fn edges(&self) -> [Vec<f64>; 2] {
        <[_; 2]>::from(self.cells.iter().map(|cell| (cell.0, cell.1)).unzip()).map(cell_edges)
    }
}

/// One chart. Axes without labels are not drawn.
pub struct Panel {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub heat: Option<Heat>,
    pub series: Vec<Series>,
}

impl Panel {
    pub fn new(title: impl Into<String>, x: Axis, y: Axis, series: Vec<Series>) -> Self {
        Self { title: title.into(), x, y, heat: None, series }
    }

    /// Whether a point lies within the axes. One that is not a number does not.
    fn shows(&self, (x, y): (f64, f64)) -> bool {
        self.x.clamp(x) == x && self.y.clamp(y) == y
    }

    /// A heat map whose axes end with its cells.
    pub fn heat_map(title: impl Into<String>, [x, y]: [&str; 2], heat: Heat, series: Vec<Series>) -> Self {
        let axis = |label: &str, edges: &[f64]| Axis::linear(label, edges[0]..edges[edges.len() - 1]);
        let [xs, ys] = &heat.edges();
        Self { heat: Some(heat), ..Self::new(title, axis(x, xs), axis(y, ys), series) }
    }
}

/// The boundaries of the cells around these centres.
fn cell_edges(mut centers: Vec<f64>) -> Vec<f64> {
    centers.sort_by(f64::total_cmp);
    centers.dedup();
    let inner: Vec<f64> = centers.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect();
    let (first, last) = (centers[0], centers[centers.len() - 1]);
    let (before, after) =
        (inner.first().map_or(0.01, |edge| edge - first), inner.last().map_or(0.01, |edge| last - edge));
    [&[first - before], &inner[..], &[last + after]].concat()
}

/// A function at many points across `range`.
pub fn curve(range: &std::ops::Range<f64>, function: impl Fn(f64) -> f64) -> Curve {
    (0..=80)
        .map(|step| range.start + (range.end - range.start) * f64::from(step) / 80.0)
        .map(|x| (x, function(x)))
        .collect()
}
