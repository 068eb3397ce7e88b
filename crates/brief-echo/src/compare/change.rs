//! The changes of meaning that sharing most words can hide.

use super::{
    difference::{Change, Difference},
    figures, names, negation, opposites,
    statement::Statement,
    swap,
};

/// The first change found.
pub(super) fn between(asked: &Statement, echoed: &Statement) -> Option<Change> {
    if asked.text == echoed.text {
        return None;
    }
    let difference = Difference::new(asked, echoed);
    let find = || {
        let mut reversals = figures::compare(&difference)?;
        names::compare(&difference)?;
        reversals.extend(opposites::compare(&difference)?);
        negation::compare(&difference, &reversals)?;
        swap::between(asked, echoed).map_or(Ok(()), Err)
    };
    find().err()
}
