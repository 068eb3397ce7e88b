mod read;
mod round;

use std::{
    cmp::Ordering,
    fmt,
    iter::Sum,
    ops::{Add, AddAssign, Neg, Sub, SubAssign},
};

use bigdecimal::{BigDecimal, ToPrimitive, num_bigint::BigInt};

pub use read::{AmountError, DecimalMark};

/// How many decimals an amount can have and still be a machine integer.
const SCALE: usize = 18;
const CENT: i128 = 10_i128.pow(SCALE as u32 - 2);

/// An exact decimal. Sums neither round nor overflow.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Amount(Repr);

/// Each value has one form: `Big` holds only what `Small` cannot.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Repr {
    /// In units of 10^-18.
    Small(i128),
    Big(Box<BigDecimal>),
}

impl Amount {
    /// `0.00`
    pub const ZERO: Self = Self(Repr::Small(0));

    /// A whole number of cents.
    #[inline]
    pub fn from_cents(cents: i64) -> Self {
        Self(Repr::Small(i128::from(cents) * CENT))
    }

    /// Whether it is zero.
    #[inline]
    pub fn is_zero(&self) -> bool {
        matches!(self.0, Repr::Small(0))
    }

    /// Whether it is below zero.
    #[inline]
    pub fn is_negative(&self) -> bool {
        match &self.0 {
            Repr::Small(units) => *units < 0,
            Repr::Big(_) => *self < Self::ZERO,
        }
    }

    /// Whether it has no digit beyond the second decimal.
    #[inline]
    pub fn is_whole_cents(&self) -> bool {
        // An odd divisor's inverse tests divisibility with one product, where `%` on 128 bits is a
        // slow call.
        const FIVES: u128 = (CENT >> CENT.trailing_zeros()) as u128;
        const INVERSE: u128 = inverse(FIVES);
        match &self.0 {
            Repr::Small(units) => {
                units.trailing_zeros() >= CENT.trailing_zeros()
                    && units.unsigned_abs().wrapping_mul(INVERSE) <= u128::MAX / FIVES
            }
            Repr::Big(big) => big.fractional_digit_count() <= 2,
        }
    }

    /// The amount without its sign.
    pub fn abs(&self) -> Self {
        if self.is_negative() {
            -self.clone()
        } else {
            self.clone()
        }
    }

    fn from_big(big: BigDecimal) -> Self {
        let big = big.normalized();
        if big.fractional_digit_count() <= SCALE as i64 {
            let (units, _) = big.with_scale(SCALE as i64).into_bigint_and_scale();
            if let Some(units) = units.to_i128() {
                return Self(Repr::Small(units));
            }
        }
        Self(Repr::Big(Box::new(big)))
    }

    fn to_big(&self) -> BigDecimal {
        match &self.0 {
            Repr::Small(units) => BigDecimal::new(BigInt::from(*units), SCALE as i64),
            Repr::Big(big) => (**big).clone(),
        }
    }

    #[inline]
    fn combine(&mut self, other: &Self, small: fn(i128, i128) -> Option<i128>, big: BigOperation) {
        if let (Repr::Small(left), Repr::Small(right)) = (&mut self.0, &other.0)
            && let Some(result) = small(*left, *right)
        {
            *left = result;
        } else {
            self.combine_big(other, big);
        }
    }

    #[cold]
    fn combine_big(&mut self, other: &Self, big: BigOperation) {
        *self = Self::from_big(big(self.to_big(), other.to_big()));
    }
}

type BigOperation = fn(BigDecimal, BigDecimal) -> BigDecimal;

/// The inverse of an odd number modulo 2^128, by Newton's method.
const fn inverse(odd: u128) -> u128 {
    let mut inverse = odd;
    while odd.wrapping_mul(inverse) != 1 {
        inverse = inverse.wrapping_mul(2_u128.wrapping_sub(odd.wrapping_mul(inverse)));
    }
    inverse
}

impl Default for Amount {
    fn default() -> Self {
        Self::ZERO
    }
}

impl AddAssign<&Self> for Amount {
    #[inline]
    fn add_assign(&mut self, other: &Self) {
        self.combine(other, i128::checked_add, BigDecimal::add);
    }
}

impl SubAssign<&Self> for Amount {
    #[inline]
    fn sub_assign(&mut self, other: &Self) {
        self.combine(other, i128::checked_sub, BigDecimal::sub);
    }
}

impl Add<&Self> for Amount {
    type Output = Self;

    #[inline]
    fn add(mut self, other: &Self) -> Self {
        self += other;
        self
    }
}

impl Sub<&Self> for Amount {
    type Output = Self;

    #[inline]
    fn sub(mut self, other: &Self) -> Self {
        self -= other;
        self
    }
}

impl Neg for Amount {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::ZERO - &self
    }
}

impl<'a> Sum<&'a Self> for Amount {
    fn sum<I: Iterator<Item = &'a Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}

impl Ord for Amount {
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Repr::Small(left), Repr::Small(right)) => left.cmp(right),
            _ => self.to_big().cmp(&other.to_big()),
        }
    }
}

impl PartialOrd for Amount {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A plain decimal with two decimals, or as many as it has: `-1234.50`, `0.125`.
impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let big = self.to_big().normalized();
        let decimals = big.fractional_digit_count().max(2);
        f.pad(&big.with_scale(decimals).to_plain_string())
    }
}
