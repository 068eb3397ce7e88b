/// The first characters of a text, with an ellipsis if there are more.
///
/// ```
/// assert_eq!(gate_core::shortened("été", 3), "été");
/// assert_eq!(gate_core::shortened("étés", 3), "été…");
/// ```
pub fn shortened(text: &str, longest: usize) -> String {
    match text.char_indices().nth(longest) {
        Some((end, _)) => format!("{}…", text.split_at(end).0),
        None => text.to_owned(),
    }
}
