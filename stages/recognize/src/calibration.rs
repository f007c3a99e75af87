//! Platt scaling: turns the probability that the CRF gives a span into how often such a span is right.

use dateline_neural::Manifest;

/// Fewer mentions say too little about two numbers.
const LEAST_MENTIONS: usize = 200;

/// Rounded to four decimals, as records hold it.
pub fn apply([slope, intercept]: [f32; 2], probability: f32) -> f32 {
    round(sigmoid(f64::from(slope) * log_odds(probability) + f64::from(intercept)) as f32)
}

/// The probability whose log-odds are higher by that much.
pub fn shift(probability: f32, by: f32) -> f32 {
    sigmoid(log_odds(probability) + f64::from(by)) as f32
}

pub fn round(probability: f32) -> f32 {
    (probability * 1e4).round() / 1e4
}

/// The slope and intercept that best explain which of the mentions, each given by its probability, were right.
pub fn fit(mentions: &[(f32, bool)]) -> [f32; 2] {
    if mentions.len() < LEAST_MENTIONS {
        return Manifest::UNCALIBRATED;
    }
    // Newton's method. The weak pull towards zero keeps it finite when every mention is right.
    let (mut slope, mut intercept) = (0.0, 0.0);
    for _ in 0..25 {
        let (mut by_slope, mut by_intercept) = (0.1 * slope, 0.1 * intercept);
        let (mut xx, mut x1, mut ones) = (0.1, 0.0, 0.1);
        for &(probability, right) in mentions {
            let x = log_odds(probability);
            let expected = sigmoid(slope * x + intercept);
            let (error, variance) = (expected - f64::from(right), expected * (1.0 - expected));
            (by_slope, by_intercept) = (by_slope + error * x, by_intercept + error);
            (xx, x1, ones) = (xx + variance * x * x, x1 + variance * x, ones + variance);
        }
        let determinant = xx * ones - x1 * x1;
        slope -= (ones * by_slope - x1 * by_intercept) / determinant;
        intercept -= (xx * by_intercept - x1 * by_slope) / determinant;
    }
    [slope as f32, intercept as f32]
}

fn log_odds(probability: f32) -> f64 {
    let probability = f64::from(probability).clamp(5e-5, 1.0 - 5e-5);
    (probability / (1.0 - probability)).ln()
}

fn sigmoid(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overconfident_probabilities_become_the_shares_that_were_right() {
        let group = |probability, right: usize| (0..1000).map(move |index| (probability, index < right));
        let mentions: Vec<_> = group(0.6, 400).chain(group(0.999, 900)).collect();

        let calibrated = [0.6, 0.999].map(|probability| (apply(fit(&mentions), probability) * 100.0).round());

        assert_eq!(calibrated, [40.0, 90.0]);
    }
}
