//! A claim that is declared as the sum, difference, product or quotient of other claims.

use super::Claim;
use crate::value::Kind;

/// A product's digits grow with each factor.
const MOST_FACTORS: usize = 10;
const MOST_DECIMALS: u8 = 18;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operation {
    Sum,
    /// The first, less all the others.
    Difference,
    Product,
    Quotient,
}

impl Operation {
    /// Its key in a claim.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Sum => "sum",
            Self::Difference => "difference",
            Self::Product => "product",
            Self::Quotient => "quotient",
        }
    }

    pub(crate) fn sign(self) -> &'static str {
        match self {
            Self::Sum => "+",
            Self::Difference => "−",
            Self::Product => "×",
            Self::Quotient => "÷",
        }
    }

    pub(crate) fn is_additive(self) -> bool {
        matches!(self, Self::Sum | Self::Difference)
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Formula {
    pub operation: Operation,
    /// To how many decimals the result may be rounded. With none, it must be exact.
    pub decimals: Option<u8>,
    names: Vec<String>,
    /// Indices among the claims, once they are [linked](link).
    pub operands: Vec<usize>,
}

impl Formula {
    pub(super) fn new(
        operation: Operation,
        names: Vec<String>,
        decimals: Option<u8>,
        kind: Kind,
    ) -> Result<Self, String> {
        let key = operation.name();
        if !is_figure(kind) {
            return Err(format!(
                "only an amount, a number or a percent can be a `{key}`"
            ));
        }
        match (operation, names.len()) {
            (_, 0 | 1) => return Err(format!("its `{key}` must name at least two claims")),
            (Operation::Quotient, 3..) => return Err(format!("its `{key}` must name two claims")),
            (Operation::Product, count) if count > MOST_FACTORS => {
                return Err(format!(
                    "its `{key}` may name {MOST_FACTORS} claims at most"
                ));
            }
            _ => {}
        }
        if decimals.is_some_and(|decimals| decimals > MOST_DECIMALS) {
            return Err(format!("its `decimals` may be {MOST_DECIMALS} at most"));
        }

        let is_in_cents = kind == Kind::Amount && !operation.is_additive();
        Ok(Self {
            operation,
            decimals: decimals.or(is_in_cents.then_some(2)),
            names,
            operands: Vec::new(),
        })
    }
}

/// Finds the operands of each formula. Returns the claims that have one, each after its operands.
pub(super) fn link(claims: &mut [Claim]) -> Result<Vec<usize>, String> {
    let mut all_operands = Vec::with_capacity(claims.len());
    for claim in claims.iter() {
        let operands = operands_of(claim, claims);
        all_operands.push(operands.map_err(|why| format!("`{}`: {why}", claim.name))?);
    }

    for index in all_operands.iter().flatten() {
        if let Some(operand) = claims.get_mut(*index) {
            operand.is_operand = operand.kind == Kind::Amount;
        }
    }
    for (claim, operands) in claims.iter_mut().zip(all_operands) {
        if let Some(formula) = &mut claim.formula {
            formula.operands = operands;
        }
    }
    order(claims)
}

fn operands_of(claim: &Claim, claims: &[Claim]) -> Result<Vec<usize>, String> {
    let Some(formula) = &claim.formula else {
        return Ok(Vec::new());
    };

    let mut operands = Vec::with_capacity(formula.names.len());
    for name in &formula.names {
        let (index, operand) = named(name, &claim.group, claims)?;
        let is_alike = operand.kind == claim.kind || !formula.operation.is_additive();
        if !is_figure(operand.kind) || !is_alike {
            return Err(format!(
                "`{name}` is of the kind {}, and cannot be in a {} of the kind {}",
                operand.kind.name(),
                formula.operation.name(),
                claim.kind.name()
            ));
        }
        operands.push(index);
    }
    Ok(operands)
}

/// The one claim of that name. Of several, the one in the same group.
fn named<'a>(name: &str, group: &str, claims: &'a [Claim]) -> Result<(usize, &'a Claim), String> {
    let mut found = Vec::from_iter(
        claims
            .iter()
            .enumerate()
            .filter(|(_, own)| own.name == name),
    );
    if found.is_empty() {
        return Err(format!("no claim is named `{name}`"));
    }
    if found.len() > 1 {
        found.retain(|(_, own)| own.group == group);
    }
    match found.as_slice() {
        [only] => Ok(*only),
        _ => Err(format!(
            "several claims are named `{name}`: give each its own name"
        )),
    }
}

fn order(claims: &[Claim]) -> Result<Vec<usize>, String> {
    let mut is_ready = Vec::from_iter(claims.iter().map(|claim| claim.formula.is_none()));
    let mut order = Vec::new();
    loop {
        let ordered = order.len();
        for (index, claim) in claims.iter().enumerate() {
            if let Some(formula) = &claim.formula
                && is_ready.get(index) == Some(&false)
                && formula
                    .operands
                    .iter()
                    .all(|at| is_ready.get(*at) == Some(&true))
                && let Some(own) = is_ready.get_mut(index)
            {
                *own = true;
                order.push(index);
            }
        }
        if order.len() == ordered {
            break;
        }
    }

    match claims.iter().zip(is_ready).find(|(_, is_ready)| !is_ready) {
        Some((claim, _)) => Err(format!(
            "`{}` rests on a value that is worked out from itself",
            claim.name
        )),
        None => Ok(order),
    }
}

fn is_figure(kind: Kind) -> bool {
    matches!(kind, Kind::Amount | Kind::Number | Kind::Percent)
}
