//! The one definition of a word that the stages share.

use unicode_normalization::char::is_combining_mark;

use crate::Span;

/// A run of letters and digits with their accents, or one other visible character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word<'a> {
    pub text: &'a str,
    pub span: Span,
    /// Whether an empty line, or the start of the text, comes before it.
    pub opens_paragraph: bool,
}

/// Splits `text` as the HIPE corpora do: at white space, and around every punctuation mark.
pub fn words(text: &str) -> Vec<Word<'_>> {
    let mut words = Vec::with_capacity(text.len() / 5);
    let mut chars = text.char_indices().enumerate().peekable();
    let mut line_breaks = 2;
    while let Some((start, (first_byte, first))) = chars.next() {
        if first.is_whitespace() || first.is_control() || is_invisible(first) {
            line_breaks += usize::from(first == '\n');
            continue;
        }
        let continues = |next: char| {
            (first.is_alphanumeric() && next.is_alphanumeric())
                || (!next.is_ascii() && (is_combining_mark(next) || (first.is_alphanumeric() && is_invisible(next))))
        };
        let (mut end, mut end_byte) = (start + 1, first_byte + first.len_utf8());
        while let Some((offset, (byte, next))) = chars.next_if(|&(_, (_, next))| continues(next)) {
            if !is_invisible(next) {
                (end, end_byte) = (offset + 1, byte + next.len_utf8());
            }
        }
        let span = Span::new(start, end);
        words.push(Word { text: &text[first_byte..end_byte], span, opens_paragraph: line_breaks >= 2 });
        line_breaks = 0;
    }
    words
}

/// Soft hyphens, joiners and direction marks: part of a word when they stand inside one, and otherwise nothing.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}
