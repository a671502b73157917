//! Whether points thin out between two centres.
//!
//! The points within a cylinder around the line through the centres are projected onto that line. In one convex cloud they have no
//! dip, wherever the cylinder lies (Prékopa's theorem on log-concave densities).

use eigencut_points::Site;

/// A dip counts by how far it goes below this share of the density on either side. Borders are drawn where chance has left fewer
/// points, and a bent cloud thins out a little along any line.
const DEPTH: f64 = 0.85;
/// The half-widths of the windows around the border, and around each centre, as shares of the distance between the centres.
const VALLEYS: [f32; 4] = [0.08, 0.16, 0.25, 0.38];
const PEAKS: [f32; 2] = [0.2, 0.06];
/// The width of a window that adjoins the valley's.
const SHOULDER: f32 = 0.25;
/// The halves of a ring meet this many times as far from the line as their points lie on average, in squares.
const BENT: f32 = 2.0;
const BINS_PER_UNIT: f32 = 100.0;

/// Where a point lies beside the line from one centre to the other.
#[derive(Clone, Copy)]
pub struct Place {
    /// 0 at the first centre, and 1 at the second.
    pub along: f32,
    /// Its squared distance from the line, in the same unit.
    pub aside: f32,
}

impl Place {
    /// From the squared distances to the centres, and that between them.
    pub fn new([first, second]: [f32; 2], length: f32) -> Self {
        let along = 0.5 + (first - second) / (2.0 * length);
        Self { along, aside: (first / length - along * along).max(1e-4) }
    }

    /// The mean of weighted places.
    pub fn mean(places: impl Iterator<Item = (Self, f32)>) -> Self {
        let add = |sums: [f32; 3], (place, weight): (Self, f32)| {
            [sums[0] + weight * place.along, sums[1] + weight * place.aside, sums[2] + weight]
        };
        let [along, aside, total] = places.fold([0.0; 3], add);
        Self { along: along / total, aside: aside / total }
    }

    /// Whether this border lies between two groups, and not around a bend, given the mean place of their `members`.
    pub fn is_between(self, members: Self) -> bool {
        (0.1..0.9).contains(&self.along) && self.aside < BENT * members.aside
    }
}

/// The mass of points along the line, from one unit before the first centre to one beyond the second.
pub struct Profile {
    /// The mass before each bin.
    before: Vec<f64>,
}

impl Profile {
    /// `length` is the squared distance between the centres.
    pub fn new(points: impl Iterator<Item = (Place, Site)>, length: f32) -> Self {
        let mut before = vec![0.0; Self::bin(f32::MAX) + 2];
        for (Place { along, .. }, Site { mass, weight, spacing, .. }) in points {
            // Copies come from rounding, and may have lain halfway to the next point.
            let blur = if weight > 1 { spacing / 2.0 / length.sqrt() } else { 0.0 };
            let bins = &mut before[1..][Self::bin(along - blur)..=Self::bin(along + blur)];
            let share = f64::from(mass) / bins.len() as f64;
            bins.iter_mut().for_each(|bin| *bin += share);
        }
        (1..before.len()).for_each(|bin| before[bin] += before[bin - 1]);
        Self { before }
    }

    fn bin(along: f32) -> usize {
        ((along.clamp(-1.0, 2.0) + 1.0) * BINS_PER_UNIT) as usize
    }

    /// The mass in a window, and its width.
    fn window(&self, ends: [f32; 2]) -> [f64; 2] {
        let [start, end] = [ends[0].min(ends[1]), ends[0].max(ends[1])].map(Self::bin);
        [self.before[end] - self.before[start], (end - start) as f64]
    }

    /// By how many standard deviations the points at `border` are too few for both sides. It is negative if they are plenty.
    pub fn dip(&self, border: f32) -> f64 {
        let of_width = |half: f32| {
            let valley = self.window([border - half, border + half]);
            let of_side = |(sign, center): (f32, f32)| {
                let around = |peak: f32| [(center - peak).max(half), (center - peak).max(half) + 2.0 * peak];
                let windows = PEAKS.map(around).into_iter().chain([[half, half + SHOULDER]]);
                let against =
                    |ends: [f32; 2]| shortfall(valley, self.window(ends.map(|end| border + sign * end)));
                windows.map(against).fold(f64::MIN, f64::max)
            };
            of_side((-1.0, border)).min(of_side((1.0, 1.0 - border)))
        };
        VALLEYS.map(of_width).into_iter().fold(f64::MIN, f64::max)
    }
}

/// The signed root of the binomial deviance, against a valley whose density is [`DEPTH`] times the peak's.
fn shortfall([valley, valley_width]: [f64; 2], [peak, peak_width]: [f64; 2]) -> f64 {
    let expected = (valley + peak) * DEPTH * valley_width / (DEPTH * valley_width + peak_width);
    let term = |seen: f64, expected: f64| if seen > 0.0 { seen * (seen / expected).ln() } else { 0.0 };
    (2.0 * (term(valley, expected) + term(peak, valley + peak - expected)))
        .max(0.0)
        .sqrt()
        .copysign(expected - valley)
}
