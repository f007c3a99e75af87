//! A labelled sentence, whatever file it came from.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use anyhow::{Result, ensure};
use dateline_document::{Document, Span, words};
use dateline_neural::{Tag, TypedSpan};
use serde::{Deserialize, Serialize};

/// A paragraph of up to this many words is one example, so that a table's or a line's own sentence stays whole.
const WHOLE_PARAGRAPH: usize = 120;
/// Decoding takes time with the square of the number of types.
const MOST_TYPES: usize = 100;

/// Words without a mark are known to be none of the types.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Example {
    pub words: Vec<String>,
    /// By their first word, the longer first. They may nest.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<Mark>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    #[serde(flatten)]
    pub words: Range<usize>,
    #[serde(rename = "type")]
    pub kind: String,
}

impl Example {
    /// Cuts a segmented document into examples, never inside a mention. A mention covers every word that it touches.
    pub fn split(document: &Document) -> Vec<Self> {
        let words = words(&document.text);
        let first_in = |span: Span| words.partition_point(|word| word.span.end <= span.start);
        let mut marks: Vec<_> = (document.mentions.iter())
            .map(|mention| Mark {
                words: first_in(mention.span)..words.partition_point(|word| word.span.start < mention.span.end),
                kind: mention.kind.split_whitespace().collect::<Vec<_>>().join("_"),
            })
            .filter(|mark| !mark.words.is_empty())
            .collect();
        marks.sort_by_key(|mark| (mark.words.start, usize::MAX - mark.words.end));
        marks.dedup();

        let mut opens = vec![false; words.len() + 1];
        document.sentences.iter().for_each(|&sentence| opens[first_in(sentence)] = true);
        let mut start = 0;
        for paragraph in words.chunk_by(|_, word| !word.opens_paragraph) {
            if paragraph.len() <= WHOLE_PARAGRAPH {
                opens[start..start + paragraph.len()].fill(false);
            }
            opens[start] = true;
            start += paragraph.len();
        }
        marks.iter().for_each(|mark| opens[mark.words.start + 1..mark.words.end].fill(false));
        opens[words.len()] = true;

        let bounds: Vec<_> = (0..opens.len()).filter(|&word| opens[word]).collect();
        let mut marks = marks.into_iter().peekable();
        let example = |&[start, end]: &[usize; 2]| Self {
            words: words[start..end].iter().map(|word| word.text.to_owned()).collect(),
            marks: std::iter::from_fn(|| marks.next_if(|mark| mark.words.start < end))
                .map(|mark| Mark { words: mark.words.start - start..mark.words.end - start, ..mark })
                .collect(),
        };
        bounds.array_windows().map(example).collect()
    }

    /// The types that the examples mark, in alphabetical order.
    pub fn types(examples: &[Self]) -> Vec<String> {
        let kinds: BTreeSet<_> = examples.iter().flat_map(|example| &example.marks).map(|mark| &mark.kind).collect();
        kinds.into_iter().cloned().collect()
    }

    /// Fails unless the examples mark at least one type, and no more than a pack can have.
    pub fn ensure_learnable(examples: &[Self]) -> Result<()> {
        let types = Self::types(examples).len();
        ensure!(types > 0, "no example marks a mention\nhelp: a mark looks like [Bremen](ship)");
        ensure!(
            types <= MOST_TYPES,
            "the examples mark {types} types, and a pack holds at most {MOST_TYPES}\nhelp: choose some with --only"
        );
        Ok(())
    }

    /// Its marks of the given types, each with its type's place among them.
    pub fn spans(&self, types: &[String]) -> Vec<TypedSpan> {
        let span = |mark: &Mark| {
            Some(TypedSpan { words: mark.words.clone(), kind: types.iter().position(|kind| *kind == mark.kind)? })
        };
        self.marks.iter().filter_map(span).collect()
    }

    pub fn has_nested_marks(&self) -> bool {
        self.marks.array_windows().any(|[first, next]| next.words.start < first.words.end)
    }

    pub fn count_words(examples: &[Self]) -> usize {
        examples.iter().map(|example| example.words.len()).sum()
    }

    /// Deals the examples out to `folds` parts, each with about its share of every type. Returns each one's part.
    pub fn folds(examples: &[Self], folds: usize) -> Vec<usize> {
        let mut counts = BTreeMap::<&str, usize>::new();
        examples.iter().flat_map(|example| &example.marks).for_each(|mark| *counts.entry(&mark.kind).or_default() += 1);
        let rarest =
            |example: &Self| example.marks.iter().map(|mark| (counts[mark.kind.as_str()], mark.kind.clone())).min();
        let mut order = Vec::from_iter(0..examples.len());
        order.sort_by_cached_key(|&index| rarest(&examples[index]));
        let mut parts = vec![0; examples.len()];
        order.into_iter().enumerate().for_each(|(turn, index)| parts[index] = turn % folds);
        parts
    }

    /// The examples outside one of the `parts`, and those in it.
    pub fn hold_out(examples: &[Self], parts: &[usize], part: usize) -> [Vec<Self>; 2] {
        [false, true].map(|held| {
            examples.iter().zip(parts).filter(|(_, it)| (**it == part) == held).map(|(it, _)| it.clone()).collect()
        })
    }

    /// The same words with no marks.
    pub fn unmarked(&self) -> Self {
        Self { words: self.words.clone(), marks: Vec::new() }
    }
}

/// A tag for each of `words` words. Of two spans that share a word, the first is kept.
pub fn outermost_tags(spans: &[TypedSpan], words: usize) -> Vec<Tag> {
    let mut tags = vec![Tag::OUTSIDE; words];
    for span in spans {
        let free = &mut tags[span.words.clone()];
        if free.iter().all(|&tag| tag == Tag::OUTSIDE) {
            free.iter_mut().zip(span.tags()).for_each(|(place, tag)| *place = tag);
        }
    }
    tags
}

#[cfg(test)]
mod tests {
    use dateline_document::Mention;

    use super::*;

    fn mention(start: usize, end: usize, kind: &str) -> Mention {
        Mention { span: Span::new(start, end), kind: kind.to_owned(), ..Mention::default() }
    }

    #[test]
    fn a_long_paragraph_is_cut_at_sentence_ends_but_not_inside_a_mention() {
        let mut document = Document::from_text("", format!("{}Off St. Kilda. Calm.", "wind ".repeat(120)));
        document.sentences = vec![Span::new(0, 599), Span::new(600, 607), Span::new(608, 614), Span::new(615, 620)];
        document.mentions = vec![mention(604, 613, "small island")];

        let examples = Example::split(&document);

        assert_eq!(Vec::from_iter(examples.iter().map(|it| it.words.len())), [120, 5, 2]);
        assert_eq!(examples[1].marks, [Mark { words: 1..4, kind: "small_island".into() }]);
    }

    #[test]
    fn a_mark_inside_a_word_takes_the_whole_word() {
        let mut document = Document::from_text("", "der Postdampfer kam");
        document.mentions = vec![mention(8, 15, "vessel")];

        assert_eq!(Example::split(&document)[0].marks, [Mark { words: 1..2, kind: "vessel".into() }]);
    }
}
