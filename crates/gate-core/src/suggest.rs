/// A longer list of names is not shown.
const LONGEST_LIST: usize = 20;
/// From 0 to 1: how alike two names must be for one to be a misspelling of the other.
const LEAST_LIKENESS: f64 = 0.6;

/// The end of an error about an unknown name: the nearest known one, else the list of them.
///
/// ```
/// use gate_core::did_you_mean;
///
/// assert_eq!(did_you_mean("regim", ["regime", "opening"]), "did you mean `regime`?");
/// assert_eq!(did_you_mean("x", ["regime", "opening"]), "expected one of: regime, opening");
/// ```
pub fn did_you_mean<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    suggest(unknown, &known)
}

fn suggest(unknown: &str, known: &[&str]) -> String {
    // The distance takes time in proportion to the length, which the user controls.
    let unknown: String = unknown.to_lowercase().chars().take(100).collect();
    let likeness =
        |name: &str| strsim::normalized_damerau_levenshtein(&unknown, &name.to_lowercase());

    let nearest = known
        .iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match nearest {
        None => "none is accepted here".to_owned(),
        Some(name) if likeness(name) >= LEAST_LIKENESS => format!("did you mean `{name}`?"),
        Some(name) if known.len() > LONGEST_LIST => format!("the nearest is `{name}`"),
        Some(_) => format!("expected one of: {}", known.join(", ")),
    }
}
