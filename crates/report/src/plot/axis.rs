//! Linear and logarithmic axes, as one coordinate type.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use plotters::coord::types::RangedCoordf64;

#[derive(Clone)]
pub struct Axis {
    pub label: String,
    pub range: Range<f64>,
    log: bool,
    whole: bool,
}

impl Axis {
    pub fn linear(label: impl Into<String>, range: Range<f64>) -> Self {
        Self { label: label.into(), range, log: false, whole: false }
    }

    /// An axis that holds all the finite values, with a margin.
    pub fn around(label: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let (low, high) = finite
            .map(|value| (value, value))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or((0.0, 1.0));
        let margin = if high > low { 0.05 * (high - low) } else { 0.5 };
        Self::linear(label, low - margin..high + margin)
    }

    /// A logarithmic axis that holds all the positive values.
    pub fn log(label: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let Self { label, range, .. } = Self::around(label, values.into_iter().map(f64::ln));
        Self { label, range: range.start.exp()..range.end.exp(), log: true, whole: false }
    }

    /// The same axis, with ticks at whole numbers only.
    pub(crate) fn whole(self) -> Self {
        Self { whole: true, ..self }
    }

    pub(crate) fn clamp(&self, value: f64) -> f64 {
        value.max(self.range.start).min(self.range.end)
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (first, last): (i32, i32)) -> i32 {
        let [value, start, end] =
            [self.clamp(*value), self.range.start, self.range.end].map(|x| if self.log { x.ln() } else { x });
        first + (f64::from(last - first) * (value - start) / (end - start)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if !self.log {
            let mut ticks = RangedCoordf64::from(self.range.clone()).key_points(hint);
            ticks.retain(|tick| !self.whole || tick.fract() == 0.0);
            return ticks;
        }
        let (first, last) = (self.range.start.log10().floor() as i32, self.range.end.log10().ceil() as i32);
        let multiples: &[f64] = if last - first <= 3 { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let decades = (first..=last).step_by((last - first) as usize / 10 + 1);
        decades
            .flat_map(|power| multiples.iter().map(move |multiple| multiple * 10f64.powi(power)))
            .filter(|tick| self.range.contains(tick))
            .collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        let text = match self.log && !(1e-3..1e5).contains(value) {
            true => format!("{value:.0e}"),
            false => ((value * 1e9).round() / 1e9 + 0.0).to_string(),
        };
        text.replace('-', "−")
    }
}
