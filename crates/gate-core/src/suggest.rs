/// The end of an error about an unknown name: the nearest known one, else the list of them.
///
/// ```
/// assert_eq!(gate_core::did_you_mean("regim", ["regime", "opening"]), "did you mean `regime`?");
/// assert_eq!(gate_core::did_you_mean("x", ["regime", "opening"]), "expected one of: regime, opening");
/// ```
pub fn did_you_mean<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LONGEST_LIST: usize = 20;
    let known: Vec<&str> = known.into_iter().collect();
    let unknown: String = unknown.to_lowercase().chars().take(100).collect();
    let likeness =
        |name: &str| strsim::normalized_damerau_levenshtein(&unknown, &name.to_lowercase());
    match known
        .iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
    {
        None => "none is accepted here".to_owned(),
        Some(nearest) if likeness(nearest) >= 0.6 => format!("did you mean `{nearest}`?"),
        Some(nearest) if known.len() > LONGEST_LIST => format!("the nearest is `{nearest}`"),
        Some(_) => format!("expected one of: {}", known.join(", ")),
    }
}
