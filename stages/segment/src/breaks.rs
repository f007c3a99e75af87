//! Finds the line breaks of a text, and what should stand in the place of each.

use std::cell::LazyCell;

use dateline_document::{CharOffset, Document, Edit, Hyphenation, Span};

use crate::hyphens::{self, Halves, Joint, Vocabulary};

/// A run of white space with the text on both sides of it.
struct Gap<'a> {
    before: &'a str,
    after: &'a str,
    span: Span,
    line_breaks: usize,
}

impl Gap<'_> {
    /// As when a paragraph goes on in the next column, which is another block.
    fn is_inside_sentence(&self) -> bool {
        self.before.ends_with(|c: char| c.is_lowercase() || c == ',') && self.after.starts_with(char::is_lowercase)
    }
}

/// The edits that rebuild broken words and, in a document with tokens, turn lines into running text.
pub(crate) fn repairs(document: &Document) -> Vec<Edit> {
    let language = document.language.as_deref().unwrap_or_default();
    let folded = LazyCell::new(|| hyphens::fold(&document.text));
    let vocabulary = LazyCell::new(|| Vocabulary::of(&folded));
    let is_table = document.source.as_ref().is_some_and(|source| source.table.is_some());
    let repair = |gap: Gap| {
        let claim = claim_before(document, gap.span.start).filter(|_| gap.line_breaks > 0);
        let (head, mark) = split_mark(gap.before);
        let is_broken = |halves: &Halves| match claim {
            // A producer may pair a half with a word that is not the next one.
            Some(Hyphenation { whole: Some(whole), .. }) if whole.contains(halves.second) => true,
            // The next block may be the next column, or something else altogether.
            _ if gap.line_breaks > 1 => {
                (!mark.is_empty() || claim.is_some_and(|it| it.mark.is_some()))
                    && halves.second.starts_with(char::is_lowercase)
            }
            Some(claim) if claim.mark.is_some() || claim.whole.is_none() => true,
            _ => !mark.is_empty() || !is_table && vocabulary.vouches_for(halves),
        };
        if let Some(halves) = Halves::new(head, gap.after).filter(is_broken) {
            let whole = claim.and_then(|claim| claim.whole.as_deref());
            let is_marked = !mark.is_empty() || claim.is_some();
            let joint = if is_marked { hyphens::joint(&halves, whole, language, &vocabulary) } else { Joint::Solid };
            return Some(join(joint, mark, gap.span));
        }
        let runs_on = gap.line_breaks == 1 || gap.line_breaks > 1 && !is_table && gap.is_inside_sentence();
        (document.source.is_some() && runs_on).then(|| Edit { span: gap.span, replacement: " ".into() })
    };
    gaps(&document.text).filter_map(repair).collect()
}

/// A hyphen that stays is left in its token where it can be.
fn join(joint: Joint, mark: &str, gap: Span) -> Edit {
    let is_kept = joint != Joint::Solid && mark.parse().is_ok_and(hyphens::is_visible_mark);
    let start = if is_kept { gap.start.0 } else { gap.start.0 - mark.chars().count() };
    let replacement = match (joint, is_kept) {
        (Joint::Solid, _) | (Joint::Hyphen, true) => "",
        (Joint::Hyphen, false) => "-",
        (Joint::Suspended, true) => " ",
        (Joint::Suspended, false) => "- ",
    };
    Edit { span: Span::new(start, gap.end.0), replacement: replacement.to_owned() }
}

/// The gaps between words that hold a line break, or follow a mark that only ever ends a line.
fn gaps(text: &str) -> impl Iterator<Item = Gap<'_>> {
    let mut chars = text.char_indices().enumerate().peekable();
    std::iter::from_fn(move || {
        loop {
            let (start, (first_byte, _)) = chars.find(|(_, (_, c))| c.is_whitespace())?;
            while chars.next_if(|(_, (_, c))| c.is_whitespace()).is_some() {}
            let &(end, (end_byte, _)) = chars.peek()?;
            let (before, after) = (&text[..first_byte], &text[end_byte..]);
            let line_breaks = text[first_byte..end_byte].matches('\n').count();
            if line_breaks > 0 || before.ends_with(hyphens::is_break_mark) {
                return Some(Gap { before, after, span: Span::new(start, end), line_breaks });
            }
        }
    })
}

/// What the producer says of the token that ends at `end`.
fn claim_before(document: &Document, end: CharOffset) -> Option<&Hyphenation> {
    let tokens = &document.source.as_ref()?.tokens;
    let last = tokens.overlapping(Span::new(end.0.checked_sub(1)?, end.0));
    tokens.0[last].last()?.hyphenation.as_ref()
}

/// Parts a line from the mark at its end.
fn split_mark(line: &str) -> (&str, &str) {
    let mut head = line.trim_end_matches(hyphens::is_mark);
    if line[head.len()..].starts_with(['¬', '\u{ad}']) {
        // The mark may be a token of its own. In UTF-8 that was once read as Latin-1, it follows an Â.
        head = head.strip_suffix([' ', 'Â']).unwrap_or(head);
    }
    line.split_at(head.len())
}
