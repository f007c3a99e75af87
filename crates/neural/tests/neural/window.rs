//! Cutting a text into windows.

use dateline_neural::{Subwords, WindowSize};
use proptest::{collection::vec, prelude::*};

use crate::{seeded, tiny_model};

const FRAME: [u32; 2] = [u32::MAX - 1, u32::MAX];

/// Words of the given numbers of subwords, which are numbered from 0.
fn text(lengths: &[usize]) -> Subwords {
    let mut starts = vec![0];
    lengths.iter().for_each(|length| starts.push(starts[starts.len() - 1] + length));
    let ids = (0..starts[lengths.len()] as u32).collect();
    Subwords { ids, starts, capitals: vec![false; lengths.len()], frame: FRAME }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn windows_fit_their_size_and_label_each_word_once(
        words in vec((1..=12_usize, prop::bool::weighted(0.1)), 0..300),
        context in 0..12_usize,
        spare in 0..60_usize,
    ) {
        let size = WindowSize { subwords: 2 * context + 14 + spare, context };
        let text = text(&Vec::from_iter(words.iter().map(|word| word.0)));
        let sentence_starts: Vec<_> = (0..words.len()).filter(|&word| words[word].1).collect();

        let windows: Vec<_> = size.cut(&text, &sentence_starts, 0..words.len()).collect();

        prop_assert!(windows.iter().all(|window| window.subwords.len() <= size.subwords));
        let first_subwords = windows.iter().flat_map(|window| {
            let starts = &window.word_starts[window.lead..][..window.core.len()];
            starts.iter().map(|&start| window.subwords[start as usize] as usize)
        });
        prop_assert_eq!(&Vec::from_iter(first_subwords), &text.starts[..words.len()]);
    }
}

#[test]
fn a_window_ends_with_a_sentence_or_else_has_context() {
    let size = WindowSize { subwords: 20, context: 2 };

    let windows: Vec<_> = size.cut(&text(&[1; 36]), &[0, 5, 12, 15], 0..36).collect();

    let framed = |ids| [&FRAME[..1], &Vec::from_iter(ids), &FRAME[1..]].concat();
    let cuts: Vec<_> = windows.into_iter().map(|window| (window.core, window.subwords)).collect();
    assert_eq!(cuts, [(0..15, framed(0..15)), (15..31, framed(15..33)), (31..36, framed(29..36))]);
}

#[test]
fn a_special_token_on_a_page_is_plain_text_and_an_invisible_word_still_has_a_subword() {
    let subwords = tiny_model().word_encoder().unwrap().encode(["[SEP]", "\u{200b}"]).unwrap();

    assert!(!subwords.ids.contains(&subwords.frame[1]));
    assert_eq!(subwords.starts, [0, 5, 6]);
}
