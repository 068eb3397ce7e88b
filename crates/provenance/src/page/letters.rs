//! Which characters count as the same, and which of them make a word.

use gate_values::fold;

/// The zero of each script whose digits are read. Unicode keeps a script's ten digits in a row.
const ZEROS: [char; 17] = [
    '٠', '۰', '०', '০', '੦', '૦', '୦', '௦', '౦', '೦', '൦', '๐', '໐', '༠', '၀', '០', '０',
];

/// A claim's text, to be matched with a page's: `L’Été  Nº 2` gives `l'ete n° 2`.
pub(crate) fn folded(text: &str) -> Vec<char> {
    let visible = text.replace(has_no_width, "");
    let mut letters = Vec::with_capacity(visible.len());
    for letter in fold::composed(&super::single_spaced([visible.as_str()])).chars() {
        match letter {
            _ if is_latin_accent(letter) => {}
            'ﬀ'..='ﬆ' => letters.extend(fold::accents(&letter.to_string()).chars()),
            _ => letters.push(letter),
        }
    }

    let mut folded = Vec::with_capacity(letters.len());
    for letter in fold_each(&letters) {
        match spelt_out(letter) {
            Some(parts) => folded.extend(parts),
            None => folded.push(letter),
        }
    }
    folded
}

/// One character for one, so that positions are kept.
pub(super) fn fold_each(printed: &[char]) -> Vec<char> {
    let fold_at = |(index, letter): (usize, &char)| match letter {
        '，' if parts_two_numbers(printed, index) => *letter,
        _ => fold_letter(*letter),
    };
    printed.iter().enumerate().map(fold_at).collect()
}

/// The wide comma of `2019，300` is a sentence's. That of `18，500` groups thousands.
fn parts_two_numbers(printed: &[char], comma: usize) -> bool {
    let is_digit = |letter: &&char| fold_letter(**letter).is_ascii_digit();
    let (before, rest) = printed.split_at(comma);
    let digits_before = before.iter().rev().take(4).take_while(is_digit).count();
    let digits_after = rest.iter().skip(1).take(4).take_while(is_digit).count();
    !matches!((digits_before, digits_after), (0, _) | (_, 0) | (1..=3, 3))
}

/// Lower case, with no accent, ASCII digits, and one kind of each mark.
fn fold_letter(letter: char) -> char {
    match letter {
        _ if letter.is_ascii() => letter.to_ascii_lowercase(),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '’' | '‘' | '‚' | '‛' | '‹' | '›' | 'ʼ' | '´' | '′' => '\'',
        '“' | '”' | '„' | '‟' | '«' | '»' | '″' | '「' | '」' | '『' | '』' => '"',
        'º' | '№' => '°',
        '٫' => '.',
        '٬' => ',',
        '٪' => '%',
        '￥' => '¥',
        '￦' => '₩',
        // The wide forms of ASCII are in its order.
        '！'..='～' => shifted(letter, '！', '!').to_ascii_lowercase(),
        _ if letter.is_whitespace() => ' ',
        _ if letter.is_numeric() => ascii_digit(letter).unwrap_or(letter),
        _ => fold::letter(letter),
    }
}

fn ascii_digit(digit: char) -> Option<char> {
    let zero = ZEROS.into_iter().rfind(|zero| *zero <= digit)?;
    Some(shifted(digit, zero, '0')).filter(char::is_ascii_digit)
}

/// The character that is as far after `to` as `letter` is after `from`.
fn shifted(letter: char, from: char, to: char) -> char {
    let code = u32::from(letter) - u32::from(from) + u32::from(to);
    char::from_u32(code).unwrap_or(letter)
}

/// The characters that a folded one may be typed as.
pub(super) fn spelt_out(letter: char) -> Option<&'static [char]> {
    match letter {
        'ß' => Some(&['s', 's']),
        'œ' => Some(&['o', 'e']),
        '…' => Some(&['.', '.', '.']),
        _ => None,
    }
}

/// What a copy may leave out: an accent, the vowel points of Hebrew and Arabic, and the stroke that
/// stretches an Arabic word. The vowel signs of Hindi or Thai are no such thing.
pub(super) fn is_optional(letter: char) -> bool {
    let is_point = matches!(letter, '\u{591}'..='\u{6ff}') && fold::is_accent(letter);
    is_point || letter == 'ـ' || is_latin_accent(letter) || has_no_width(letter)
}

fn is_latin_accent(letter: char) -> bool {
    matches!(letter, '\u{300}'..='\u{36f}')
}

/// A soft hyphen, a joiner, a mark of direction or a selector of a variant.
fn has_no_width(letter: char) -> bool {
    matches!(
        letter,
        '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{2069}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}'
    )
}

/// Of a script that puts no space between words: Thai, Lao, Tibetan, Burmese, Khmer, Japanese or
/// Chinese.
pub(super) fn is_unspaced(letter: char) -> bool {
    matches!(
        letter,
        '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3005}'..='\u{30ff}'
            | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9f}'
            | '\u{20000}'..='\u{3ffff}'
    )
}

pub(super) fn is_hangul(letter: char) -> bool {
    matches!(letter, '가'..='힣')
}

/// Of a script whose words are set against figures and Latin letters, as in `5000원을`.
pub(super) fn touches_figures(letter: char) -> bool {
    is_unspaced(letter) || is_hangul(letter)
}

/// Whether no word can end between these two. Where a script has no spaces, one can end after any
/// syllable. U+FFFD stands for a letter that could not be read.
pub(super) fn are_one_word(first: char, second: char) -> bool {
    if first.is_ascii() && second.is_ascii() {
        return first.is_ascii_alphanumeric() && second.is_ascii_alphanumeric();
    }

    let is_letter = |letter: char| {
        letter.is_alphanumeric() || fold::is_accent(letter) || letter == char::REPLACEMENT_CHARACTER
    };
    let both = |test: fn(char) -> bool| test(first) && test(second);

    if !is_letter(first) || !is_letter(second) {
        false
    } else if fold::is_accent(second) {
        true
    } else if touches_figures(first) || touches_figures(second) {
        // Thai writes some vowels before their consonant, and some after it.
        matches!(first, 'เ'..='ไ')
            || matches!(second, 'ะ' | 'า' | 'ำ')
            || both(is_hangul)
            || both(|letter| matches!(letter, 'ァ'..='ヺ' | 'ー'))
            || both(|letter| "〇零一二三四五六七八九十百千万萬亿億".contains(letter))
    } else {
        true
    }
}
