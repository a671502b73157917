//! Where a legend hides least.

use plotters::chart::SeriesLabelPosition::{self, LowerLeft, LowerRight, UpperLeft, UpperRight};
use plotters::coord::ranged1d::Ranged;

use super::{Marks, Panel};

pub const FONT_SIZE: i32 = 15;
/// A hidden measurement or bar is as bad as this many points of a curve.
const MEASUREMENT: usize = 20;

/// The panel's plotting area has this size in pixels.
pub fn emptiest_corner(panel: &Panel, (width, height): (u32, u32)) -> SeriesLabelPosition {
    let (width, height) = (width as i32, height as i32);
    // plotters sizes the box by bytes.
    let lengths = || panel.series.iter().map(|series| series.label.len() as i32);
    let across = 55 + lengths().max().unwrap_or(0) * FONT_SIZE / 2;
    let down = 25 + lengths().filter(|&length| length > 0).count() as i32 * FONT_SIZE * 5 / 4;
    let marks = Vec::from_iter(panel.series.iter().flat_map(|series| costs(&series.marks)));
    let hidden = |from_x: (i32, i32), from_y: (i32, i32)| -> usize {
        let is_hidden = |(x, y): (f64, f64)| {
            panel.shows((x, y)) && panel.x.map(&x, from_x) < across && panel.y.map(&y, from_y) < down
        };
        marks.iter().filter(|mark| is_hidden(mark.0)).map(|mark| mark.1).sum()
    };
    let (left, right, bottom, top) = ((0, width), (width, 0), (0, height), (height, 0));
    [(UpperLeft, left, top), (UpperRight, right, top), (LowerLeft, left, bottom), (LowerRight, right, bottom)]
        .into_iter()
        .min_by_key(|&(_, from_x, from_y)| hidden(from_x, from_y))
        .map_or(UpperLeft, |corner| corner.0)
}

/// The points that are drawn, and what it costs to hide each.
fn costs(marks: &Marks) -> Vec<((f64, f64), usize)> {
    match marks {
        Marks::Measured(points) => points.iter().map(|&(x, y)| ((x, y.value), MEASUREMENT)).collect(),
        Marks::Bars(_, points) | Marks::Discs(points) => {
            points.iter().map(|&point| (point, MEASUREMENT)).collect()
        }
        Marks::Line(points) | Marks::Dashed(points) | Marks::Dots(points) => {
            points.iter().map(|&point| (point, 1)).collect()
        }
        Marks::Words(_) | Marks::Links(_) => Vec::new(),
    }
}
