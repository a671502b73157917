//! Numbers on the command line.

/// A whole number from 1, which may be written as `1e6` or `1_000`.
pub fn count(text: &str) -> Result<usize, String> {
    match text.trim().replace('_', "").parse::<f64>() {
        Ok(number) if (1.0..=9e15).contains(&number) && number.fract() == 0.0 => Ok(number as usize),
        _ => Err("expected a whole number from 1 up".into()),
    }
}

/// A finite number from 0.
pub(crate) fn amount(text: &str) -> Result<f64, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|number| (0.0..f64::INFINITY).contains(number))
        .ok_or_else(|| "expected a number from 0 up".into())
}

/// A number from 0 to 1.
pub(crate) fn probability(text: &str) -> Result<f64, String> {
    amount(text)
        .ok()
        .filter(|&number| number <= 1.0)
        .ok_or_else(|| "expected a probability from 0 to 1".into())
}
