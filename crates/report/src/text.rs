/// Foreign text as one harmless line: what a terminal or a CI log would obey is replaced by a sign that shows it.
///
/// The number of characters stays the same, so columns still hold.
///
/// ```
/// assert_eq!(gate_report::visible("a\tb\n\u{1b}[2J"), "a→b␊␛[2J");
/// ```
pub fn visible(text: &str) -> String {
    let shown = |character: char| match character {
        '\t' => '→',
        '\0'..='\x1f' => char::from_u32(0x2400 + u32::from(character)).unwrap_or('�'),
        _ if is_hidden(character) => '�',
        _ => character,
    };
    // GitHub and Azure runners obey these anywhere in a line.
    text.chars()
        .map(shown)
        .collect::<String>()
        .replace("##[", "#♯[")
        .replace("##vso[", "#♯vso[")
}

/// Controls, marks that reorder or hide text, and the two characters that XML forbids.
pub(crate) fn is_hidden(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}'
                | '\u{feff}' | '\u{fffe}' | '\u{ffff}' | '\u{e0000}'..='\u{e007f}'
        )
}

/// Text for a cell of a CSV file. It has an apostrophe wherever a spreadsheet could begin a formula, even one that
/// splits on the other separator.
pub fn inert(cell: &str) -> String {
    let is_formula = |text: &str| {
        text.trim_start_matches('"')
            .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    };
    let cell = visible(cell);
    let pieces = cell.split_inclusive([',', ';']).enumerate();
    let guard = |(rank, piece): (usize, &str)| {
        if is_formula(if rank == 0 { piece.trim_start() } else { piece }) {
            format!("'{piece}")
        } else {
            piece.to_owned()
        }
    };
    pieces.map(guard).collect()
}
