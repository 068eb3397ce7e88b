//! What a tally proves.

/// A share as a percentage with two decimals at most, rounded down so that a score under a bar
/// never reads as the bar.
///
/// ```
/// assert_eq!([0.97996, 0.98, 0.29].map(gate_values::stats::percentage), [97.99, 98.0, 29.0]);
/// ```
pub fn percentage(share: f64) -> f64 {
    // As a float, 0.29 times 10,000 is just under 2,900.
    (share * 10_000.0 + 1e-7).floor() / 100.0
}

/// The success rate that `successes` in `trials` proves with 95 % confidence: the one-sided
/// Clopper-Pearson bound.
///
/// ```
/// use gate_values::stats::lower_bound;
///
/// let per_mille = |successes, trials| (lower_bound(successes, trials) * 1000.0).round();
/// assert_eq!(per_mille(20, 20), 861.0);
/// assert_eq!(per_mille(19, 20), 784.0);
/// assert_eq!(per_mille(0, 20), 0.0);
/// assert_eq!(per_mille(980, 1000), 971.0);
/// ```
pub fn lower_bound(successes: u64, trials: u64) -> f64 {
    const RISK: f64 = 0.05;
    if successes == 0 || successes > trials {
        return 0.0;
    }

    // The logarithm of the binomial coefficient, which itself would overflow.
    let log_ways: f64 = (successes..trials)
        .map(|k| ((k + 1) as f64 / (trials - k) as f64).ln())
        .sum();

    // Bisection, for the rate at which so many successes are as likely as the risk.
    let mut low = 0.0;
    let mut high = successes as f64 / trials as f64;
    for _ in 0..50 {
        let middle = f64::midpoint(low, high);
        if binomial_tail(successes, trials, middle, log_ways) < RISK {
            low = middle;
        } else {
            high = middle;
        }
    }
    low
}

/// The chance of at least `successes` in `trials`, at this rate.
fn binomial_tail(successes: u64, trials: u64, rate: f64, log_ways: f64) -> f64 {
    let failures = trials - successes;
    let log_exactly = log_ways + successes as f64 * rate.ln() + failures as f64 * (-rate).ln_1p();
    let exactly = log_exactly.exp();

    let mut term = exactly;
    let mut more = 0.0;
    for k in successes..trials {
        term *= (trials - k) as f64 / (k + 1) as f64 * rate / (1.0 - rate);
        more += term;
    }
    exactly + more
}
