//! What a tally proves.

/// A share as a percentage with two decimals at most, rounded down so that a score under a bar never reads as the bar.
///
/// ```
/// assert_eq!([0.97996, 0.98, 0.29].map(gate_values::stats::percentage), [97.99, 98.0, 29.0]);
/// ```
pub fn percentage(share: f64) -> f64 {
    (share * 10_000.0 + 1e-7).floor() / 100.0
}

/// The success rate that `successes` in `trials` proves with 95 % confidence: the one-sided Clopper-Pearson bound.
///
/// ```
/// let proved = |successes, trials| (gate_values::stats::lower_bound(successes, trials) * 1000.0).round();
/// assert_eq!([proved(20, 20), proved(19, 20), proved(0, 20), proved(980, 1000)], [861.0, 784.0, 0.0, 971.0]);
/// ```
pub fn lower_bound(successes: u64, trials: u64) -> f64 {
    const RISK: f64 = 0.05;
    if successes == 0 || successes > trials {
        return 0.0;
    }
    let log_ways: f64 = (successes..trials)
        .map(|k| ((k + 1) as f64 / (trials - k) as f64).ln())
        .sum();
    let chance_of_as_many = |rate: f64| {
        let first = (log_ways
            + successes as f64 * rate.ln()
            + (trials - successes) as f64 * (-rate).ln_1p())
        .exp();
        let next = |term: &mut f64, k: u64| {
            *term *= (trials - k) as f64 / (k + 1) as f64 * rate / (1.0 - rate);
            Some(*term)
        };
        first + (successes..trials).scan(first, next).sum::<f64>()
    };
    let (mut low, mut high) = (0.0, successes as f64 / trials as f64);
    for _ in 0..50 {
        let middle = f64::midpoint(low, high);
        *(if chance_of_as_many(middle) < RISK {
            &mut low
        } else {
            &mut high
        }) = middle;
    }
    low
}
