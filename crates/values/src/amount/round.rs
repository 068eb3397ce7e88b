//! Products, quotients, and rounding as invoices and tax returns do it.

use std::ops::Mul;

use bigdecimal::{BigDecimal, RoundingMode};

use super::Amount;

impl Amount {
    /// The nearest amount with this many decimals. A half goes away from zero, never to the even
    /// digit.
    pub fn round_half_up(&self, decimals: u8) -> Self {
        let exact = self.to_big();
        Self::from_big(exact.with_scale_round(decimals.into(), RoundingMode::HalfUp))
    }

    /// The exact quotient, rounded once as by [`round_half_up`](Self::round_half_up). `None` if the
    /// divisor is zero.
    pub fn divided_by(&self, divisor: &Self, decimals: u8) -> Option<Self> {
        if divisor.is_zero() {
            return None;
        }

        // One more digit decides the rounding, whatever digits follow it.
        let kept = i64::from(decimals) + 1;
        let dividend = self.to_big();
        let divisor = divisor.to_big();
        let scale = i64::max(
            dividend.fractional_digit_count(),
            divisor.fractional_digit_count(),
        );
        let (dividend, _) = dividend.with_scale(scale + kept).into_bigint_and_scale();
        let (divisor, _) = divisor.with_scale(scale).into_bigint_and_scale();

        let truncated = Self::from_big(BigDecimal::new(dividend / divisor, kept));
        Some(truncated.round_half_up(decimals))
    }
}

/// The exact product.
impl Mul<&Self> for Amount {
    type Output = Self;

    fn mul(self, other: &Self) -> Self {
        Self::from_big(self.to_big() * other.to_big())
    }
}

#[cfg(test)]
mod tests {
    use crate::{Amount, DecimalMark};

    fn amount(text: &str) -> Amount {
        Amount::read(text, Some(DecimalMark::Point)).unwrap()
    }

    #[test]
    fn a_half_goes_away_from_zero() {
        for (exact, decimals, rounded) in [
            ("1204.50", 0, "1205"),
            ("1204.49", 0, "1204"),
            ("-0.125", 2, "-0.13"),
            ("0.004", 2, "0"),
        ] {
            assert_eq!(amount(exact).round_half_up(decimals), amount(rounded));
        }
    }

    #[test]
    fn a_quotient_is_rounded_once() {
        for (dividend, divisor, decimals, quotient) in [
            ("100", "3", 2, "33.33"),
            ("-1", "8", 2, "-0.13"),
            ("1", "-8", 3, "-0.125"),
            ("0.0449", "10", 2, "0"),
            ("1e40", "0.5", 0, "2e40"),
        ] {
            let found = amount(dividend).divided_by(&amount(divisor), decimals);
            assert_eq!(found, Some(amount(quotient)));
        }
        assert_eq!(amount("1").divided_by(&Amount::ZERO, 2), None);
    }

    #[test]
    fn a_product_is_exact() {
        assert_eq!(amount("99.99") * &amount("-0.055"), amount("-5.49945"));
    }
}
