//! The stored form of the token table: one array for each field, which is a third the size of one object a token.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::{Hyphenation, Rect, Token, Tokens};
use crate::{CharOffset, Span};

/// The original tokens. Each array has one item for each token, or is absent when no token has that field.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Columns<'a> {
    text: Vec<Cow<'a, str>>,
    start: Vec<CharOffset>,
    end: Vec<CharOffset>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    id: Vec<Option<Cow<'a, str>>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    page: Vec<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    block: Vec<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    line: Vec<u32>,
    /// `[x, y, w, h]`
    #[serde(rename = "box", skip_serializing_if = "Vec::is_empty")]
    rect: Vec<Option<[i32; 4]>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    glued: Vec<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    hyphenation: Vec<Option<Cow<'a, Hyphenation>>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    flags: Vec<Option<Cow<'a, str>>>,
}

/// The field of every token, or nothing if all have its default.
fn optional<'a, T: Default + PartialEq>(tokens: &'a [Token], field: impl Fn(&'a Token) -> T) -> Vec<T> {
    if tokens.iter().all(|token| field(token) == T::default()) {
        Vec::new()
    } else {
        tokens.iter().map(field).collect()
    }
}

/// Moves a column into the tokens. An absent column leaves the default.
fn fill<T, E: Error>(tokens: &mut [Token], name: &str, column: Vec<T>, set: impl Fn(&mut Token, T)) -> Result<(), E> {
    if !column.is_empty() && column.len() != tokens.len() {
        return Err(E::custom(format!("token column `{name}` has {} items for {} tokens", column.len(), tokens.len())));
    }
    tokens.iter_mut().zip(column).for_each(|(token, value)| set(token, value));
    Ok(())
}

impl Serialize for Tokens {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let tokens = &self.0;
        let columns = Columns {
            text: tokens.iter().map(|token| Cow::from(&token.text)).collect(),
            start: tokens.iter().map(|token| token.span.start).collect(),
            end: tokens.iter().map(|token| token.span.end).collect(),
            id: optional(tokens, |token| token.id.as_ref().map(Cow::from)),
            page: optional(tokens, |token| token.page),
            block: optional(tokens, |token| token.block),
            line: optional(tokens, |token| token.line),
            rect: optional(tokens, |token| token.rect.map(|Rect { x, y, w, h }| [x, y, w, h])),
            glued: optional(tokens, |token| token.glued),
            hyphenation: optional(tokens, |token| token.hyphenation.as_ref().map(Cow::Borrowed)),
            flags: optional(tokens, |token| token.flags.as_ref().map(Cow::from)),
        };
        columns.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Tokens {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let columns = Columns::deserialize(deserializer)?;
        if columns.start.len() != columns.text.len() || columns.end.len() != columns.text.len() {
            return Err(D::Error::custom("the token columns `text`, `start` and `end` differ in length"));
        }
        let spans = columns.start.into_iter().zip(columns.end).map(|(start, end)| Span { start, end });
        let token = |(text, span): (Cow<str>, Span)| Token { text: text.into_owned(), span, ..Token::default() };
        let mut tokens: Vec<_> = columns.text.into_iter().zip(spans).map(token).collect();
        fill(&mut tokens, "id", columns.id, |token, id| token.id = id.map(Cow::into_owned))?;
        fill(&mut tokens, "page", columns.page, |token, page| token.page = page)?;
        fill(&mut tokens, "block", columns.block, |token, block| token.block = block)?;
        fill(&mut tokens, "line", columns.line, |token, line| token.line = line)?;
        fill(&mut tokens, "box", columns.rect, |token, rect| {
            token.rect = rect.map(|[x, y, w, h]| Rect { x, y, w, h })
        })?;
        fill(&mut tokens, "glued", columns.glued, |token, glued| token.glued = glued)?;
        fill(&mut tokens, "hyphenation", columns.hyphenation, |token, it| token.hyphenation = it.map(Cow::into_owned))?;
        fill(&mut tokens, "flags", columns.flags, |token, flags| token.flags = flags.map(Cow::into_owned))?;
        Ok(Self(tokens))
    }
}

impl JsonSchema for Tokens {
    fn schema_name() -> Cow<'static, str> {
        "Tokens".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Columns::json_schema(generator)
    }
}
