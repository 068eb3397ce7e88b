//! Markdown as blocks of words, links and punctuation, without code, comments or what is struck out.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

#[derive(Debug, PartialEq)]
pub(super) enum Token {
    /// As it is written, without the punctuation around it.
    Word(String),
    /// Its destination. Its text follows, as an aside.
    Link(String),
    /// A comma, a colon, a dash or the end of a table's cell.
    Pause,
    /// The end of a sentence.
    Stop,
    /// The end of a line within a paragraph.
    Wrap,
    /// The start of an aside: parentheses, or a link's text.
    Open,
    Close,
}

/// A paragraph, a heading, an item, a row or a line of front matter. Each token has its offset.
pub(super) type Block = Vec<(Token, usize)>;

pub(super) fn blocks(markdown: &str) -> Vec<Block> {
    let options = Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
        | Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS
        | Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH;

    let mut blocks = Vec::new();
    let mut block = Block::new();
    let mut hidden_until = None;
    for (event, span) in Parser::new_ext(markdown, options).into_offset_iter() {
        if let Some(end) = hidden_until {
            if event == Event::End(end) {
                hidden_until = None;
            }
            continue;
        }

        let mut offset = span.start;
        match event {
            Event::Start(tag @ (Tag::CodeBlock(_) | Tag::Strikethrough)) => {
                hidden_until = Some(tag.to_end());
            }
            Event::Start(Tag::Link { dest_url, .. }) => {
                block.push((Token::Link(dest_url.into_string()), offset));
                block.push((Token::Open, offset));
            }
            Event::End(TagEnd::Link) => block.push((Token::Close, offset)),
            Event::End(TagEnd::TableCell) => block.push((Token::Pause, offset)),
            Event::SoftBreak | Event::HardBreak => block.push((Token::Wrap, offset)),
            // A heading ends what came before it: `2. Context` is no item of a list of records.
            Event::Start(Tag::Heading { .. }) => {
                blocks.push(std::mem::replace(&mut block, vec![(Token::Stop, offset)]));
            }
            Event::Start(Tag::Paragraph | Tag::Item | Tag::TableRow) => {
                blocks.push(std::mem::take(&mut block));
            }
            Event::Text(text) | Event::Code(text) => {
                for chunk in text.split_inclusive(char::is_whitespace) {
                    block.extend(split(chunk.trim()).into_iter().map(|token| (token, offset)));
                    offset += chunk.len();
                    // Only front matter has line ends within its text.
                    if chunk.ends_with('\n') {
                        blocks.push(std::mem::take(&mut block));
                    }
                }
            }
            _ => {}
        }
    }

    blocks.push(block);
    blocks.retain(|block| !block.is_empty());
    blocks
}

/// `(ADR-2).` gives `Open`, the word, `Close` and `Stop`.
fn split(chunk: &str) -> Vec<Token> {
    let is_mark = |c: char| !c.is_alphanumeric();
    let from_word = chunk.trim_start_matches(is_mark);
    let word = from_word.trim_end_matches(is_mark);
    let (before, _) = chunk.split_at(chunk.len() - from_word.len());
    let (_, after) = from_word.split_at(word.len());

    // The dots of `./2.md` end no sentence.
    let marks_before = before.chars().filter(|c| *c != '.' || word.is_empty());
    let mut tokens = Vec::from_iter(marks_before.filter_map(punctuation));
    if !word.is_empty() {
        tokens.push(Token::Word(word.to_owned()));
    }
    tokens.extend(after.chars().filter_map(punctuation));
    tokens
}

fn punctuation(mark: char) -> Option<Token> {
    match mark {
        '(' => Some(Token::Open),
        ')' => Some(Token::Close),
        '.' | ';' | '!' | '?' => Some(Token::Stop),
        ',' | ':' | '-' | '–' | '—' | '|' | '=' => Some(Token::Pause),
        _ => None,
    }
}
