//! Maps of clusters, as SVG. A disc's area follows its nodes, and a line's width its flow.

use eigencut::Graph;
use eigencut::graph::Kind;
use quick_xml::escape::escape;
use rayon::prelude::*;

use super::atlas::{Atlas, Key, View};
use super::each;
use crate::Report;
use crate::faces::{Face, Link};
use crate::layout::spring;
use crate::text::thousands;

const SIZE: [f64; 2] = [720.0, 520.0];
/// The share of the map that the discs cover, the bounds on a radius, and the room around a disc.
const COVERED: f64 = 0.17;
const RADII: [f64; 2] = [4.0, 80.0];
const MARGIN: f64 = 13.0;
/// The flows that are drawn for each cluster.
const STRONGEST: usize = 3;

/// All views. Only that of the result shows at first.
pub fn all(report: &Report, atlas: &Atlas) -> String {
    atlas.views.par_iter().map(|view| draw(report, atlas, view)).collect()
}

/// A flow between the clusters at two positions of a view.
struct Line {
    ends: [usize; 2],
    link: Link,
}

fn lines(view: &View, faces: &[&Face]) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for (from, face) in faces.iter().enumerate() {
        let line =
            |&link: &Link| Some(Line { ends: [from, view.clusters.binary_search(&link.to).ok()?], link });
        let mut own = Vec::from_iter(face.links.iter().filter_map(line));
        own.sort_by(|a, b| net(b).abs().total_cmp(&net(a).abs()));
        own.truncate(STRONGEST);
        own.retain(|line| !lines.iter().any(|known| known.ends == [line.ends[1], from]));
        lines.extend(own);
    }
    lines
}

fn net(line: &Line) -> f64 {
    line.link.weight - line.link.negative
}

/// Springs along the positive flows, stretched over the map. Discs that overlap then push each other apart.
fn places(radii: &[f64], lines: &[Line]) -> Vec<[f64; 2]> {
    let springs = Vec::from_iter(
        lines.iter().filter(|line| net(line) > 0.0).map(|line| line.ends.map(|end| end as u32)),
    );
    let graph = Graph::from_edges(radii.len(), &springs).expect("the ends are in the view");
    let mut places =
        Vec::from_iter(spring(&graph, &vec![0; radii.len()], 1).into_iter().map(<[f64; 2]>::from));
    for axis in 0..2 {
        let (low, high) = places
            .iter()
            .fold((f64::MAX, f64::MIN), |(low, high), place| (low.min(place[axis]), high.max(place[axis])));
        let stretch = (0.4 + 0.03 * radii.len() as f64).min(0.86) / (high - low).max(1e-9);
        places.iter_mut().for_each(|place| {
            place[axis] = SIZE[axis] * (0.5 + stretch * (place[axis] - low.midpoint(high)))
        });
    }
    for _ in 0..60 {
        for (a, b) in (0..radii.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let apart = [0, 1].map(|axis| places[a][axis] - places[b][axis] + 1e-3);
            let push = ((radii[a] + radii[b] + 2.0 * MARGIN) / apart[0].hypot(apart[1]) - 1.0).max(0.0) / 2.0;
            (0..2).for_each(|axis| {
                (places[a][axis], places[b][axis]) =
                    (places[a][axis] + push * apart[axis], places[b][axis] - push * apart[axis])
            });
        }
        for (place, radius) in places.iter_mut().zip(radii) {
            *place = [0, 1]
                .map(|axis| place[axis].clamp(radius + 2.0 * MARGIN, SIZE[axis] - radius - 2.0 * MARGIN));
        }
    }
    places
}

fn draw(report: &Report, atlas: &Atlas, view: &View) -> String {
    let faces = Vec::from_iter(view.keys().map(|key| atlas.face(key)));
    let area = COVERED * SIZE[0] * SIZE[1] / faces.iter().map(|face| face.size as f64).sum::<f64>();
    let unit = (area / std::f64::consts::PI)
        .min(RADII[1].powi(2) / faces.first().map_or(1.0, |face| face.size as f64));
    let radii = Vec::from_iter(faces.iter().map(|face| (unit * face.size as f64).sqrt().max(RADII[0])));
    let lines = lines(view, &faces);
    let (places, widest) =
        (places(&radii, &lines), lines.iter().map(|line| net(line).abs()).fold(f64::MIN_POSITIVE, f64::max));

    let is_directed = report.graph.kind() == Kind::Directed;
    let lines = each(&lines, |line| {
        let ([a, b], sent) = (line.ends, line.link.sent / line.link.weight);
        let [[x1, y1], [x2, y2]] = if sent < 0.5 { [b, a] } else { [a, b] }.map(|end| places[end]);
        let (width, class) =
            (0.6 + 9.0 * net(line).abs() / widest, if net(line) < 0.0 { " class=\"negative\"" } else { "" });
        let (x, y, angle) = (x1.midpoint(x2), y1.midpoint(y2), (y2 - y1).atan2(x2 - x1).to_degrees());
        let arrow = each((is_directed && (sent - 0.5).abs() > 0.15).then_some(1.0 + width / 6.0), |scale| {
            format!(
                r#"<path d="M-5-4 5 0-5 4z" transform="translate({x:.0} {y:.0}) rotate({angle:.0}) scale({scale:.1})"/>"#
            )
        });
        format!(
            r#"<line x1="{x1:.0}" y1="{y1:.0}" x2="{x2:.0}" y2="{y2:.0}" stroke-width="{width:.1}"{class}/>{arrow}"#
        )
    });
    let discs = each(view.keys().enumerate(), |(index, key @ Key { cluster, .. })| {
        let ([x, y], radius, color) = (places[index], radii[index], atlas.color(report, key));
        // A name has about the width of its disc and the margins.
        let name = report.nodes.short_name(
            faces[index].central[0] as usize,
            ((radius + MARGIN) / 3.2).clamp(6.0, 24.0) as usize,
        );
        // A bare number would read as the cluster's size.
        let name = if name.parse::<u64>().is_ok() { format!("#{name}") } else { name };
        let number = each((radius > 8.0).then_some(cluster), |cluster| {
            format!(r#"<text class="number" y="4">{cluster}</text>"#)
        });
        format!(
            r#"<g data-key="{key}" transform="translate({x:.0} {y:.0})"><circle r="{radius:.1}" fill="{color}"/>{number}<text y="{:.0}">{}</text></g>"#,
            radius + 12.0,
            escape(name)
        )
    });
    let id = view.parent.map_or(format!("level-{}", view.level), |parent| format!("in-{parent}"));
    let hidden = if view.parent.is_none() && view.level == atlas.chosen { "" } else { " hidden" };
    let some =
        each((view.count > faces.len()).then_some(faces.len()), |shown| format!("largest {shown} of "));
    let place =
        each(view.parent, |Key { level, cluster }| format!(", within cluster {cluster} of level {level}"));
    format!(
        "<div class=\"view\" id=\"{id}\"{hidden}><svg viewBox=\"0 0 {} {}\">{lines}{discs}</svg>\
         <p>The {some}{} clusters of level {}{place}, each with its most central member and its strongest flows.</p></div>\n",
        SIZE[0],
        SIZE[1],
        thousands(view.count),
        view.level
    )
}
