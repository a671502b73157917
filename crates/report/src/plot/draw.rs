//! Drawing with plotters.

use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{Axis, Error, FONT, Heat, Marks, Panel, Series, legend};

const PANEL: (u32, u32) = (520, 400);
/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const PALETTE: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(213, 94, 0),
    RGBColor(86, 180, 233),
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<Axis, Axis>>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// Beyond the palette, hues advance by the golden angle.
fn color(index: usize) -> RGBColor {
    if index == super::BLACK {
        return BLACK;
    }
    PALETTE.get(index).copied().unwrap_or_else(|| {
        let (red, green, blue) =
            HSLColor((index as f64 * 0.381_966).fract(), 0.6, [0.33, 0.6][index % 2]).rgb();
        RGBColor(red, green, blue)
    })
}

/// The colour of a series or a cluster.
pub fn rgb(index: usize) -> [u8; 3] {
    color(index).rgb().into()
}

/// The same as `#rrggbb`.
pub fn css_color(index: usize) -> String {
    let [red, green, blue] = rgb(index);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// The panels in rows of three, or four of them in a square, above the lines of a caption.
pub fn figure(panels: &[Panel], caption: &str) -> Result<String, Error> {
    let columns = if panels.len() == 4 { 2 } else { panels.len().min(3) };
    let rows = panels.len().div_ceil(columns);
    let height = PANEL.1 * rows as u32;
    let mut svg = String::new();
    let draw = |page: Area| {
        page.fill(&WHITE)?;
        let (top, bottom) = page.split_vertically(height);
        panels
            .iter()
            .zip(top.split_evenly((rows, columns)))
            .try_for_each(|(panel, area)| draw_panel(panel, &area))?;
        let style = (FONT, 15).into_font().color(&RGBColor(70, 70, 70));
        caption
            .lines()
            .zip(0..)
            .try_for_each(|(text, line)| bottom.draw_text(text, &style, (14, 4 + 20 * line)))?;
        page.present()
    };
    let page = SVGBackend::with_string(
        &mut svg,
        (PANEL.0 * columns as u32, height + 23 * caption.lines().count() as u32),
    )
    .into_drawing_area();
    draw(page).map_err(|error| Error(error.to_string()))?;
    Ok(svg)
}

fn draw_panel(panel: &Panel, area: &Area) -> Drawn {
    let (area, side) = area.split_horizontally(PANEL.0 - if panel.heat.is_some() { 84 } else { 0 });
    let has_axes = !panel.x.label.is_empty();
    let mut chart = ChartBuilder::on(&area)
        .caption(&panel.title, (FONT, 19))
        .margin(12)
        .x_label_area_size(if has_axes { 44 } else { 0 })
        .y_label_area_size(if has_axes { 62 } else { 0 })
        .build_cartesian_2d(panel.x.clone(), panel.y.clone())?;
    if has_axes {
        let mut mesh = chart.configure_mesh();
        mesh.x_desc(&panel.x.label)
            .y_desc(&panel.y.label)
            .x_labels(8)
            .y_labels(8)
            .label_style((FONT, 15))
            .axis_desc_style((FONT, 17));
        mesh.light_line_style(TRANSPARENT).max_light_lines(0).bold_line_style(BLACK.mix(0.08)).draw()?;
    }
    if let Some(heat) = &panel.heat {
        draw_heat(heat, &mut chart, &side)?;
    }
    panel.series.iter().try_for_each(|series| draw_series(series, panel, &mut chart))?;
    panel.heat.iter().try_for_each(|heat| draw_values(heat, &mut chart))?;
    if panel.series.iter().all(|series| series.label.is_empty()) {
        return Ok(());
    }
    let position = legend::emptiest_corner(panel, chart.plotting_area().dim_in_pixel());
    chart
        .configure_series_labels()
        .position(position)
        .label_font((FONT, legend::FONT_SIZE))
        .background_style(WHITE.mix(0.85))
        .border_style(BLACK.mix(0.2))
        .draw()
}

impl Heat {
    fn shade(&self, value: f64) -> ShapeStyle {
        ViridisRGB::get_color((value / self.top).clamp(0.0, 1.0)).filled()
    }
}

/// The lower left and the upper right corner of the cell around a point.
fn corners([xs, ys]: &[Vec<f64>; 2], (x, y): (f64, f64)) -> [(f64, f64); 2] {
    let (i, j) = (xs.partition_point(|&edge| edge < x), ys.partition_point(|&edge| edge < y));
    [(xs[i - 1], ys[j - 1]), (xs[i], ys[j])]
}

/// Each value stands on a patch of its cell's colour, so that a line passes behind it.
fn draw_values(heat: &Heat, chart: &mut Chart) -> Drawn {
    let Some(decimals) = heat.decimals else { return Ok(()) };
    let (edges, area) = (heat.edges(), chart.plotting_area().clone());
    let value = |&(x, y, value): &(f64, f64, f64)| {
        let corners = corners(&edges, (x, y));
        let [(left, bottom), (right, top)] = corners.map(|corner| area.map_coordinate(&corner));
        let text = format!("{value:.decimals$}");
        let length = text.len() as f64;
        let size =
            (f64::from(right - left) / (0.55 * length)).min(f64::from(bottom - top - 2)).clamp(1.0, 14.0);
        let (across, up) = ((0.24 * length * size) as i32, (0.45 * size) as i32);
        let ink = if value > 0.55 * heat.top { &BLACK } else { &WHITE };
        let style = (FONT, size).into_font().color(ink).pos(Pos::new(HPos::Center, VPos::Center));
        EmptyElement::at((corners[0].0.midpoint(corners[1].0), corners[0].1.midpoint(corners[1].1)))
            + Rectangle::new([(-across, -up), (across, up)], heat.shade(value))
            + Text::new(text, (0, 0), style)
    };
    chart.draw_series(heat.cells.iter().map(value)).map(drop)
}

fn draw_heat(heat: &Heat, chart: &mut Chart, side: &Area) -> Drawn {
    let (edges, shade) = (heat.edges(), |value: f64| heat.shade(value));
    // Sparse maps are mostly one rectangle.
    chart.plotting_area().fill(&shade(0.0).color)?;
    let cells = heat.cells.iter().filter(|cell| cell.2 != 0.0);
    chart.draw_series(cells.map(|&(x, y, value)| Rectangle::new(corners(&edges, (x, y)), shade(value))))?;
    let (across, along) = (Axis::linear("", 0.0..1.0), Axis::linear("", 0.0..heat.top));
    let mut bar = ChartBuilder::on(side)
        .margin_top(42)
        .margin_bottom(56)
        .margin_right(10)
        .right_y_label_area_size(58)
        .build_cartesian_2d(across, along)?;
    bar.configure_mesh()
        .disable_mesh()
        .disable_x_axis()
        .y_labels(6)
        .y_desc(heat.label)
        .label_style((FONT, 15))
        .axis_desc_style((FONT, 17))
        .draw()?;
    let level = |step: i32| heat.top * f64::from(step) / 64.0;
    bar.draw_series(
        (0..64).map(|step| Rectangle::new([(0.0, level(step)), (1.0, level(step + 1))], shade(level(step)))),
    )
    .map(drop)
}

/// A disc, a square, a triangle or a diamond, so that series differ in more than colour.
fn marker(index: usize, (x, y): (i32, i32)) -> Vec<(i32, i32)> {
    let corners: &[(i32, i32)] = match index % 4 {
        0 => &[(4, 2), (2, 4), (-2, 4), (-4, 2), (-4, -2), (-2, -4), (2, -4), (4, -2)],
        1 => &[(4, 4), (-4, 4), (-4, -4), (4, -4)],
        2 => &[(5, 4), (-5, 4), (0, -5)],
        _ => &[(5, 0), (0, 5), (-5, 0), (0, -5)],
    };
    corners.iter().map(|(dx, dy)| (x + dx, y + dy)).collect()
}

fn draw_series(series: &Series, panel: &Panel, chart: &mut Chart) -> Drawn {
    let (index, color) = (series.color, color(series.color));
    let visible = |points: &[(f64, f64)]| {
        points.iter().copied().filter(|&point| panel.shows(point)).collect::<Vec<_>>()
    };
    // On a heat map, a white edge keeps a line visible against every colour.
    if let (Some(_), Marks::Line(points) | Marks::Dashed(points)) = (&panel.heat, &series.marks) {
        chart.draw_series(LineSeries::new(visible(points), WHITE.stroke_width(5)))?;
    }
    let drawn = match &series.marks {
        Marks::Measured(points) => {
            let points = || points.iter().filter(|(x, y)| panel.shows((*x, y.value)));
            let intervals = points().filter(|(_, y)| !y.low.is_nan());
            chart.draw_series(intervals.map(|&(x, y)| PathElement::new([(x, y.low), (x, y.high)], color)))?;
            chart.draw_series(points().map(|&(x, y)| {
                EmptyElement::at((x, y.value)) + Polygon::new(marker(index, (0, 0)), color.filled())
            }))?
        }
        Marks::Line(points) => chart.draw_series(LineSeries::new(visible(points), color.stroke_width(2)))?,
        Marks::Dashed(points) => {
            chart.draw_series(DashedLineSeries::new(visible(points), 6, 5, color.stroke_width(2)))?
        }
        Marks::Bars(width, bars) => {
            let bar = |&(x, height): &(f64, f64)| {
                Rectangle::new([(x - width / 2.0, 0.0), (x + width / 2.0, height)], color.mix(0.65).filled())
            };
            chart.draw_series(bars.iter().filter(|bar| bar.1 > 0.0).map(bar))?
        }
        Marks::Dots(points) => {
            chart.draw_series(points.iter().map(|&point| Circle::new(point, 2, color.filled())))?
        }
        Marks::Discs(points) => {
            chart.draw_series(points.iter().map(|&point| Circle::new(point, 4, color.filled())))?
        }
        Marks::Words(words) => {
            chart.draw_series(words.iter().map(|(point, word)| {
                EmptyElement::at(*point) + Text::new(word.clone(), (6, -9), (FONT, 12))
            }))?
        }
        Marks::Links(links) => {
            chart.draw_series(links.iter().map(|&ends| PathElement::new(ends, color.mix(0.15))))?
        }
    };
    if !series.label.is_empty() {
        let drawn = drawn.label(&series.label);
        match series.marks {
            Marks::Line(_) | Marks::Links(_) => {
                drawn.legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], color.stroke_width(2)))
            }
            Marks::Dashed(_) => drawn.legend(move |(x, y)| {
                DashedPathElement::new(vec![(x, y), (x + 20, y)], 6, 4, color.stroke_width(2))
            }),
            Marks::Measured(_) => {
                drawn.legend(move |(x, y)| Polygon::new(marker(index, (x + 10, y)), color.filled()))
            }
            Marks::Bars(..) | Marks::Dots(_) | Marks::Discs(_) | Marks::Words(_) => {
                drawn.legend(move |(x, y)| Polygon::new(marker(1, (x + 10, y)), color.filled()))
            }
        };
    }
    Ok(())
}
