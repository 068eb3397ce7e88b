//! Products, and rounding as invoices and tax returns do it.

use std::ops::Mul;

use bigdecimal::RoundingMode;

use super::Amount;

impl Amount {
    /// The nearest amount with this many decimals. A half goes away from zero, never to the even
    /// digit.
    pub fn round_half_up(&self, decimals: u8) -> Self {
        let exact = self.to_big();
        Self::from_big(exact.with_scale_round(decimals.into(), RoundingMode::HalfUp))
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
    fn a_product_is_exact() {
        assert_eq!(amount("99.99") * &amount("-0.055"), amount("-5.49945"));
    }
}
