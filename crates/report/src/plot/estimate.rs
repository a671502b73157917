//! Estimates with 95% confidence intervals.

use distrs::StudentsT;

const Z: f64 = 1.96;

#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    /// The mean of quantities that cannot be negative, with Student's interval. One value has none, and its ends are NaN.
    pub fn mean(values: &[f64]) -> Self {
        let n = values.len() as f64;
        let value = values.iter().sum::<f64>() / n;
        if values.len() < 2 {
            return Self { value, low: f64::NAN, high: f64::NAN };
        }
        let variance = values.iter().map(|other| (other - value).powi(2)).sum::<f64>() / (n - 1.0);
        let margin = StudentsT::ppf(0.975, n - 1.0) * (variance / n).sqrt();
        Self { value, low: (value - margin).max(0.0), high: value + margin }
    }

    /// A proportion, with Wilson's interval, which stays sensible at 0 and 1.
    pub fn share(successes: usize, trials: usize) -> Self {
        let (value, n) = (successes as f64 / trials as f64, trials as f64);
        let (center, margin) =
            (value + Z * Z / (2.0 * n), Z * (value * (1.0 - value) / n + (Z / (2.0 * n)).powi(2)).sqrt());
        let [low, high] =
            [-margin, margin].map(|margin| ((center + margin) / (1.0 + Z * Z / n)).clamp(0.0, 1.0));
        Self { value, low, high }
    }

    /// Under a monotone function.
    pub fn map(self, function: impl Fn(f64) -> f64) -> Self {
        let [value, a, b] = [self.value, self.low, self.high].map(function);
        Self { value, low: a.min(b), high: a.max(b) }
    }
}

#[cfg(test)]
mod tests {
    use super::Estimate;

    /// The ends are from SciPy's `t.interval`.
    #[test]
    fn few_values_give_a_wide_interval() {
        let Estimate { value, low, high } = Estimate::mean(&[9.0, 10.0, 11.0]);
        assert!(value == 10.0 && (low - 7.515_862).abs() < 1e-5 && (high - 12.484_138).abs() < 1e-5);
        assert!(Estimate::mean(&[9.0]).low.is_nan());
    }
}
