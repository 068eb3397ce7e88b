//! Works out again the values that are declared as a sum, difference, product or quotient.

use gate_core::{Phrase, phrase};
use gate_values::{Amount, currency};

use crate::{
    anchor::{Anchor, Found, Miss},
    claims::{Claim, Formula, Operation},
    rules::{MISCALCULATED, UNANCHORED},
    search::malformed,
    value::{Kind, Value},
};

/// For a quotient that is not rounded. One that has more is never equal to its claim.
const SHOWN_DECIMALS: u8 = 18;
const LONGEST_WORKING: usize = 300;

struct Operand<'a> {
    claim: &'a Claim,
    anchor: &'a Anchor,
    figure: &'a Amount,
}

/// `found` has an answer for each of the `claims`, which is final for the formula's operands.
pub(crate) fn check(claim: &Claim, formula: &Formula, claims: &[Claim], found: &[Found]) -> Found {
    let claimed = figure_of(claim).ok_or_else(|| malformed(claim))?;
    let operands = anchored_operands(formula, claims, found)?;
    let miscalculated = |why: Phrase| Miss::new(&MISCALCULATED, why, None);

    let currency = common_currency(claim, formula, &operands).map_err(miscalculated)?;
    let working = working(formula.operation, &operands);
    let (dividend, divisor) = fraction(claim.kind, formula.operation, &operands);
    let decimals = formula.decimals.unwrap_or(SHOWN_DECIMALS);
    let Some(result) = dividend.divided_by(&divisor, decimals) else {
        return Err(miscalculated(phrase!(
            "is not {working}, which divides by zero",
            "ne vaut pas {working}, qui divise par zéro"
        )));
    };

    let is_exact = claimed.clone() * &divisor == dividend;
    let quote = match formula.decimals {
        _ if is_exact => format!("{working} = {}", claim.written),
        Some(decimals) if result == *claimed => {
            format!("{working} = {}, to {decimals} decimals", claim.written)
        }
        Some(decimals) => {
            let why = phrase!(
                "is not {working}, which is {result} to {decimals} decimals",
                "ne vaut pas {working}, soit {result} à {decimals} décimales"
            );
            return Err(miscalculated(why));
        }
        None => {
            let why = phrase!(
                "is not {working}, which is {result}; to round it, give `decimals`",
                "ne vaut pas {working}, soit {result} ; pour arrondir, donnez `decimals`"
            );
            return Err(miscalculated(why));
        }
    };

    let first = operands.first().ok_or_else(|| malformed(claim))?;
    Ok(Anchor {
        currency,
        operands: operands.iter().map(|own| own.claim.name.clone()).collect(),
        ..Anchor::derived(first.anchor, claim.written.clone(), quote)
    })
}

fn anchored_operands<'a>(
    formula: &Formula,
    claims: &'a [Claim],
    found: &'a [Found],
) -> Result<Vec<Operand<'a>>, Box<Miss>> {
    let answers = formula
        .operands
        .iter()
        .filter_map(|at| claims.get(*at).zip(found.get(*at)));

    let mut operands = Vec::new();
    for (claim, found) in answers {
        let (Ok(anchor), Some(figure)) = (found, figure_of(claim)) else {
            let why = phrase!(
                "cannot be worked out, since `{}` does not anchor",
                "ne peut se calculer, faute d'avoir retrouvé `{}`",
                claim.name
            );
            return Err(Miss::new(&UNANCHORED, why, None));
        };
        operands.push(Operand {
            claim,
            anchor,
            figure,
        });
    }
    Ok(operands)
}

fn figure_of(claim: &Claim) -> Option<&Amount> {
    match claim.value.as_ref()? {
        Value::Amount(figure, _) | Value::Number(figure) | Value::Percent(figure) => Some(figure),
        _ => None,
    }
}

/// The result as a dividend and a divisor, so that it is rounded only once. A percent counts as
/// hundredths: 20 % of 50 is 10, and 10 ÷ 50 is 20 %.
fn fraction(kind: Kind, operation: Operation, operands: &[Operand]) -> (Amount, Amount) {
    let mut values = operands
        .iter()
        .map(|own| own.figure.clone() * &unit(own.claim.kind));
    let mut dividend = values.next().unwrap_or_default();
    let mut divisor = unit(kind);
    for value in values {
        match operation {
            Operation::Sum => dividend += &value,
            Operation::Difference => dividend -= &value,
            Operation::Product => dividend = dividend * &value,
            Operation::Quotient => divisor = divisor * &value,
        }
    }
    (dividend, divisor)
}

fn unit(kind: Kind) -> Amount {
    Amount::from_cents(if kind == Kind::Percent { 1 } else { 100 })
}

/// The currency of the operands, if they have one. Dollars are not added to euros, and a result is
/// in no currency that its operands do not show.
fn common_currency(
    claim: &Claim,
    formula: &Formula,
    operands: &[Operand],
) -> Result<Option<String>, Phrase> {
    let mut shown = Vec::from_iter(
        operands
            .iter()
            .filter_map(|own| own.anchor.currency.as_deref()),
    );
    // `$` agrees with both USD and CAD, so a code goes first.
    shown.sort_by_key(|own| currency::code(own).is_none());
    let mut common = shown.first().copied();

    if let Some(first) = common
        && let Some(other) = shown.iter().find(|own| !currency::agree(own, first))
    {
        if formula.operation.is_additive() {
            return Err(phrase!(
                "mixes {first} and {other}",
                "mêle {first} et {other}"
            ));
        }
        common = None;
    }
    if let Some(Value::Amount(_, Some(wanted))) = &claim.value
        && !common.is_some_and(|own| currency::agree(own, wanted))
    {
        return Err(phrase!(
            "is claimed in {wanted}, which its operands do not show",
            "porte la devise {wanted}, que ses termes n'ont pas"
        ));
    }
    Ok(common
        .filter(|_| claim.kind == Kind::Amount)
        .map(str::to_owned))
}

/// Such as `net 100.00 × rate 20 %`.
fn working(operation: Operation, operands: &[Operand]) -> String {
    let term = |Operand { claim, .. }: &Operand| {
        let needs_sign = claim.kind == Kind::Percent && !claim.written.contains('%');
        let sign = if needs_sign { " %" } else { "" };
        format!("{} {}{sign}", claim.name, claim.written)
    };
    let terms = Vec::from_iter(operands.iter().map(term));
    let whole = terms.join(&format!(" {} ", operation.sign()));
    gate_core::shortened(&whole, LONGEST_WORKING).to_string()
}
