//! Turns wikitext into running text with its links, in one pass. Templates, footnotes and pictures are left out.

use std::ops::Range;

/// An opening bracket whose closing one is further away than this is plain text.
const REACH: usize = 512;
/// Elements whose content is no part of the running text.
const HIDDEN: [&str; 8] = ["ref", "math", "gallery", "nowiki", "timeline", "imagemap", "score", "syntaxhighlight"];
/// The templates that mark a disambiguation page or a list of namesakes, in lower case.
const DISAMBIGUATION: [&str; 19] = [
    "disambiguation",
    "disambig",
    "disamb",
    "dab",
    "geodis",
    "hndis",
    "surname",
    "given name",
    "begriffsklärung",
    "homonymie",
    "patronymie",
    "toponymie",
    "dp",
    "dpintro",
    "täsmennyssivu",
    "förgrening",
    "gren",
    "disambigua",
    "desambiguación",
];

#[derive(Debug, Default)]
pub(super) struct Article<'a> {
    pub text: String,
    pub links: Vec<Link<'a>>,
    pub is_disambiguation: bool,
}

#[derive(Debug)]
pub(super) struct Link<'a> {
    pub target: &'a str,
    /// The bytes of the article's text that show it.
    pub text: Range<usize>,
}

impl<'a> Article<'a> {
    pub fn parse(mut source: &'a str) -> Self {
        let mut article = Self { is_disambiguation: source.contains("__DISAMBIG__"), ..Self::default() };
        while let Some(at) = source.bytes().position(|byte| matches!(byte, b'[' | b'{' | b'<' | b'\'' | b'&')) {
            article.text.push_str(&source[..at]);
            source = &source[at..];
            source = article.markup(source).unwrap_or_else(|| {
                article.text.push_str(&source[..1]);
                &source[1..]
            });
        }
        article.text.push_str(source);
        article
    }

    /// Takes in the markup that `source` starts with, if any, and returns what follows it.
    fn markup(&mut self, source: &'a str) -> Option<&'a str> {
        let near = &source[..source.floor_char_boundary(REACH)];
        match source.as_bytes() {
            [b'[', b'[', ..] => self.link(source, near),
            [b'[', b'h', b't', b't', b'p', ..] => Some(&source[near.find(']')? + 1..]),
            [b'{', b'{', ..] => {
                let name = near[2..].split(['|', '}']).next().unwrap_or_default().trim().to_lowercase();
                self.is_disambiguation |= DISAMBIGUATION.contains(&&*name) || name.ends_with(" disambiguation");
                Some(after_pair(source, *b"{}"))
            }
            [b'<', b'!', b'-', b'-', ..] => Some(after(source, "-->")),
            [b'<', b'/' | b'a'..=b'z', ..] => {
                let (tag, _) = near[1..].split_once('>')?;
                let name = tag.split(' ').next().filter(|name| HIDDEN.contains(name) && !tag.ends_with('/'));
                self.text.push(' ');
                Some(name.map_or(&source[tag.len() + 2..], |name| after(source, &format!("</{name}>"))))
            }
            [b'\'', b'\'', ..] => Some(source.trim_start_matches('\'')),
            _ => source.strip_prefix("&nbsp;").inspect(|_| self.text.push(' ')),
        }
    }

    fn link(&mut self, source: &'a str, near: &'a str) -> Option<&'a str> {
        let target = near[2..].split(['|', ']']).next()?;
        if crate::title::Title::is_prefixed(target) {
            return Some(after_pair(source, *b"[]"));
        }
        let (inside, _) = near[2..].split_once("]]").filter(|(inside, _)| !inside.contains(['[', '\n']))?;
        let shown = inside.split_once('|').map_or(inside, |(_, shown)| shown);
        // The letters that follow a link are part of it: `[[Frankreich]]s`.
        let rest = &source[inside.len() + 4..];
        let (ending, rest) = rest.split_at(rest.find(|c: char| !c.is_lowercase()).unwrap_or(rest.len()));
        let start = self.text.len();
        self.text.extend([Self::parse(shown).text.trim(), ending]);
        self.links.push(Link { target, text: start..self.text.len() });
        Some(rest)
    }
}

fn after<'a>(source: &'a str, end: &str) -> &'a str {
    source.split_once(end).map_or("", |(_, rest)| rest)
}

/// What follows the bracket that closes the one which `source` starts with.
fn after_pair(source: &str, [open, close]: [u8; 2]) -> &str {
    let mut depth = 0;
    let end = source.bytes().position(|byte| {
        depth += i32::from(byte == open) - i32::from(byte == close);
        depth == 0
    });
    end.map_or("", |end| &source[end + 1..])
}

#[cfg(test)]
mod tests {
    use proptest::{
        prelude::*,
        test_runner::{Config, RngSeed},
    };

    use super::*;

    #[test]
    fn only_running_text_and_its_links_remain() {
        let article = Article::parse(
            "{{Infobox|a={{b}}|c=[[Hidden]]}}'''Genf'''<ref name=x>[[Note]]</ref> liegt an der [[Rhone|''Rhône'']]\
             <!-- [[No]] -->, nahe [[Frankreich]]s&nbsp;Grenze<ref name=x/>.[[Datei:G.jpg|mini|[[See]]]] 1 < 2 [[offen",
        );
        let links: Vec<_> = article.links.iter().map(|link| (link.target, &article.text[link.text.clone()])).collect();

        assert_eq!(article.text, "Genf  liegt an der Rhône, nahe Frankreichs Grenze . 1 < 2 [[offen");
        assert_eq!(links, [("Rhone", "Rhône"), ("Frankreich", "Frankreichs")]);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn in_any_markup_links_lie_in_the_text_in_order(
            source in r"(\[\[|\]\]|\{\{|\}\}|<ref>|</ref>|<|>|''|\||:|é|A| |\n){0,40}",
        ) {
            let article = Article::parse(&source);

            prop_assert!(article.links.iter().all(|link| article.text.get(link.text.clone()).is_some()));
            prop_assert!(article.links.is_sorted_by(|a, b| a.text.end <= b.text.start));
        }
    }
}
