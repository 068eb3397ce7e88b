//! An amount of an invoice, and the boxes that it goes to.

use gate_values::Amount;

/// The lines of the CA3 that take a part. A bill for goods from Germany has `B2`, `08`, `17` and
/// `20`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Destination {
    /// The kind of operation, which takes the base.
    pub operation: Option<&'static str>,
    /// The line of its rate, which takes the base and the tax that is due.
    pub rate: Option<&'static str>,
    /// A line that repeats part of the tax that is due.
    pub due_detail: Option<&'static str>,
    /// The line that takes the tax that is deducted.
    pub deduction: Option<&'static str>,
    /// A line that repeats part of the tax that is deducted.
    pub deduction_detail: Option<&'static str>,
}

#[derive(Debug, Clone)]
pub(super) struct Part {
    pub destination: Destination,
    /// Otherwise it falls due at the invoice's date.
    pub is_due_on_payment: bool,
    pub base: Amount,
    pub tax: Amount,
}

impl Part {
    pub fn is_zero(&self) -> bool {
        self.base.is_zero() && self.tax.is_zero()
    }

    pub fn negated(self) -> Self {
        Self {
            base: -self.base,
            tax: -self.tax,
            ..self
        }
    }

    pub fn share(&self, portion: &Amount, whole: &Amount) -> Self {
        Self {
            base: share(&self.base, portion, whole),
            tax: share(&self.tax, portion, whole),
            ..*self
        }
    }
}

/// Adds a part to the one that is treated alike, if there is one.
pub(super) fn merge(parts: &mut Vec<Part>, part: Part) {
    let alike = parts.iter_mut().find(|other| {
        other.destination == part.destination && other.is_due_on_payment == part.is_due_on_payment
    });
    match alike {
        Some(alike) => {
            alike.base += &part.base;
            alike.tax += &part.tax;
        }
        None => parts.push(part),
    }
}

/// `amount × portion / whole`, to the cent. Any portion of nothing is the whole.
pub(super) fn share(amount: &Amount, portion: &Amount, whole: &Amount) -> Amount {
    if portion == whole {
        return amount.clone();
    }

    let product = amount.clone() * portion;
    product
        .divided_by(whole, 2)
        .unwrap_or_else(|| amount.clone())
}
