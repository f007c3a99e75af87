//! A checkpoint's tokenizer, as the text of a `tokenizer.json`.

use std::path::Path;

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::parse;

const TOKENIZER: &str = "tokenizer.json";
const VOCABULARY: &str = "vocab.txt";
const SETTINGS: &str = "tokenizer_config.json";

pub(super) const FILES: &[&[&str]] = &[&[TOKENIZER], &[VOCABULARY, SETTINGS]];

/// Older BERT checkpoints have only a list of subwords.
pub(super) fn read(folder: &Path) -> Result<String> {
    let text = |name| parse(&folder.join(name), |bytes| Ok(str::from_utf8(bytes)?.to_owned()));
    if folder.join(TOKENIZER).exists() || !folder.join(VOCABULARY).exists() {
        return text(TOKENIZER);
    }
    let settings: Value = parse(&folder.join(SETTINGS), |bytes| Ok(serde_json::from_slice(bytes)?))?;
    let vocabulary: Map<_, _> = text(VOCABULARY)?.lines().zip(0..).map(|(it, id)| (it.to_owned(), json!(id))).collect();
    let framing = |token: &str| json!([token, vocabulary.get(token)]);
    let tokenizer = json!({
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": true,
            "handle_chinese_chars": true,
            "strip_accents": settings["strip_accents"],
            "lowercase": settings["do_lower_case"].as_bool().unwrap_or(true),
        },
        "pre_tokenizer": { "type": "BertPreTokenizer" },
        "post_processor": { "type": "BertProcessing", "cls": framing("[CLS]"), "sep": framing("[SEP]") },
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": vocabulary,
        },
    });
    Ok(tokenizer.to_string())
}
