/// Foreign text as one harmless line: what a terminal or a CI log would obey is replaced by a sign
/// that shows it.
///
/// The number of characters stays the same, so columns still hold.
///
/// ```
/// assert_eq!(gate_report::visible("a\tb\n\u{1b}[2J"), "a→b␊␛[2J");
/// ```
pub fn visible(text: &str) -> String {
    let text: String = text.chars().map(visible_character).collect();
    // GitHub and Azure runners obey these anywhere in a line.
    text.replace("##[", "#♯[").replace("##vso[", "#♯vso[")
}

fn visible_character(character: char) -> char {
    /// Unicode has a sign for each ASCII control, in the same order, from `␀`.
    const CONTROL_PICTURES: u32 = 0x2400;
    match character {
        '\t' => '→',
        '\0'..='\x1f' => char::from_u32(CONTROL_PICTURES + u32::from(character)).unwrap_or('�'),
        _ if is_hidden(character) => '�',
        _ => character,
    }
}

/// Whether a character acts on a reader's screen or parser without being seen.
pub(crate) fn is_hidden(character: char) -> bool {
    match character {
        // Marks that reorder text, and the line and paragraph separators.
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' => true,
        // Characters of no width, and tags.
        '\u{200b}' | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}' => true,
        // XML forbids these.
        '\u{fffe}' | '\u{ffff}' => true,
        _ => character.is_control(),
    }
}

/// Text for a cell of a CSV file. It has an apostrophe wherever a spreadsheet could begin a
/// formula, even one that splits on the other separator.
///
/// ```
/// assert_eq!(gate_report::inert("=1+1;@a"), "'=1+1;'@a");
/// ```
pub fn inert(cell: &str) -> String {
    let mut guarded = String::new();
    for piece in visible(cell).split_inclusive([',', ';']) {
        let start = if guarded.is_empty() {
            piece.trim_start()
        } else {
            piece
        };
        if begins_formula(start) {
            guarded.push('\'');
        }
        guarded.push_str(piece);
    }
    guarded
}

fn begins_formula(text: &str) -> bool {
    text.trim_start_matches('"')
        .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}
