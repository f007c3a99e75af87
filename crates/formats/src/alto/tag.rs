//! Adds `NamedEntityTag` and `TAGREFS` to the text of an ALTO file, and leaves every other byte as it was.

use std::{borrow::Cow, collections::BTreeMap, fmt::Write, io, ops::Range, sync::Arc};

use dateline_document::{Document, Mention};
use encoding_rs::UTF_8;

use crate::{
    write::{Unwritable, entity_url},
    xml::{self, Element, Tree},
};

/// How the ids of our tags begin, so that a second run can replace them.
const OWN: &str = "dateline-";
const NAMESPACES: &str = "http://www.loc.gov/standards/alto/ns-v";
/// The oldest version that has tags shares its namespace with 2.0.
const RAISED: (&str, &str) =
    ("http://www.loc.gov/standards/alto/ns-v2#", "http://www.loc.gov/standards/alto/v2/alto-2-1.xsd");
const XLINK: &str = "http://www.w3.org/1999/xlink";

type Edit = (Range<usize>, String);

/// One ALTO file, and the mentions found in it so far.
pub(crate) struct Tagged {
    text: Arc<str>,
    /// The attributes of each tag but its id.
    tags: Vec<Vec<(&'static str, String)>>,
    /// The numbers of each word's tags, by where its element starts.
    references: BTreeMap<usize, Vec<usize>>,
}

impl Tagged {
    /// Adds a document's mentions to the files that it was read from, which are keyed by their names.
    pub fn gather(files: &mut BTreeMap<String, Self>, document: &Document) -> io::Result<()> {
        let lacks_source = || {
            Unwritable::error(
                document,
                "it was not read from ALTO in this run",
                "give the ALTO or METS files, or choose another --format",
            )
        };
        let source = document.source.as_ref().filter(|source| !source.pages.is_empty()).ok_or_else(lacks_source)?;
        let originals = source.pages.iter().map(|page| Some((page.number, (page.file.as_ref()?, page.alto.as_ref()?))));
        let originals: BTreeMap<_, _> = originals.collect::<Option<_>>().ok_or_else(lacks_source)?;
        for &(name, text) in originals.values() {
            let new = || Self { text: text.clone(), tags: Vec::new(), references: BTreeMap::new() };
            files.entry(name.clone()).or_insert_with(new);
        }
        for mention in &document.mentions {
            for words in source.tokens.0[source.tokens.overlapping(mention.span)].chunk_by(|a, b| a.page == b.page) {
                let Some(file) = originals.get(&words[0].page).and_then(|(name, _)| files.get_mut(*name)) else {
                    continue;
                };
                file.tags.push(attributes(mention));
                for start in words.iter().filter_map(|word| word.element) {
                    file.references.entry(start as usize).or_default().push(file.tags.len());
                }
            }
        }
        Ok(())
    }

    /// The file in the encoding that it declares, or in UTF-8 if that was UTF-16.
    pub fn to_bytes(&self) -> io::Result<Vec<u8>> {
        let tree = Tree::parse(&self.text, false).map_err(io::Error::other)?;
        let root = tree.root();
        let prolog = &self.text[..root.range().start];
        let declared = xml::declared_encoding(prolog.as_bytes()).unwrap_or(UTF_8);
        let encoding = declared.output_encoding();

        let mut edits = self.raise(root);
        edits.extend(self.tag_list(root, encoding == UTF_8));
        edits.extend(root.descendants().filter(|element| element.is("String")).filter_map(|word| self.refer(word)));
        if declared != encoding {
            edits.push((0..prolog.find("?>").unwrap_or(0), r#"<?xml version="1.0" encoding="UTF-8""#.to_owned()));
        }
        edits.sort_by_key(|(range, _)| range.start);
        let (mut text, mut copied) = (String::with_capacity(self.text.len() * 9 / 8), 0);
        for (range, replacement) in &edits {
            text.extend([&self.text[copied..range.start], replacement]);
            copied = range.end;
        }
        text.push_str(&self.text[copied..]);
        Ok(encoding.encode(&text).0.into_owned())
    }

    /// Moves a file older than 2.1 to that version.
    fn raise(&self, root: Element) -> Vec<Edit> {
        let binding = root.prefix().strip_suffix(':').map_or("xmlns".to_owned(), |prefix| format!("xmlns:{prefix}"));
        let namespace = root.written_attributes().find(|attribute| attribute.name == binding);
        let version = namespace.as_ref().and_then(|it| it.value.strip_prefix(NAMESPACES)?.chars().next()?.to_digit(10));
        if version.is_some_and(|version| version > 2) {
            return Vec::new();
        }
        let mut edits = Vec::new();
        if namespace.is_none() {
            edits.push((root.attributes_end()..root.attributes_end(), format!(r#" {binding}="{}""#, RAISED.0)));
        }
        for attribute in root.written_attributes() {
            let (name, value) = match attribute.name.split_once(':') {
                _ if attribute.name == binding => (binding.clone(), RAISED.0.to_owned()),
                Some((prefix, "schemaLocation" | "noNamespaceSchemaLocation"))
                    if !attribute.value.contains("2-1.xsd") =>
                {
                    (format!("{prefix}:schemaLocation"), format!("{} {}", RAISED.0, RAISED.1))
                }
                Some(("xmlns", _)) if attribute.value.ends_with("/TR/xlink") => {
                    (attribute.name.to_owned(), XLINK.to_owned())
                }
                _ => continue,
            };
            // A file may have given both kinds of location.
            let replacement = format!(r#"{name}="{value}""#);
            let is_repeated = edits.iter().any(|(_, earlier)| *earlier == replacement);
            edits.push((attribute.range, if is_repeated { String::new() } else { replacement }));
        }
        edits
    }

    fn tag_list(&self, root: Element, is_unicode: bool) -> Vec<Edit> {
        let list = root.child("Tags");
        let Some(anchor) = list.or_else(|| root.child("ReadingOrder")).or_else(|| root.child("Layout")) else {
            return Vec::new();
        };
        let (prefix, indent) =
            (anchor.prefix(), &self.text[self.space_before(anchor.range().start)..anchor.range().start]);
        let step = indent.trim_start_matches(['\r', '\n']);
        let mut tags = String::new();
        for (attributes, number) in self.tags.iter().zip(1..) {
            let _ = write!(tags, r#"{indent}{step}<{prefix}NamedEntityTag ID="{OWN}{number}""#);
            tags.extend(attributes.iter().map(|(name, value)| format!(r#" {name}="{}""#, escape(value, is_unicode))));
            tags.push_str("/>");
        }
        let is_own = |tag: &Element| tag.attribute("ID").is_some_and(|id| id.starts_with(OWN));
        let earlier = list.into_iter().flat_map(Element::children).filter(is_own);
        let mut edits: Vec<_> =
            earlier.map(|tag| (self.space_before(tag.range().start)..tag.range().end, String::new())).collect();
        edits.extend((!tags.is_empty()).then(|| match list {
            None => (
                anchor.range().start..anchor.range().start,
                format!("<{prefix}Tags>{tags}{indent}</{prefix}Tags>{indent}"),
            ),
            Some(list) if list.inner_range().end == list.range().end => {
                (list.attributes_end()..list.range().end, format!(">{tags}{indent}</{prefix}Tags>"))
            }
            Some(list) => (self.space_before(list.inner_range().end)..self.space_before(list.inner_range().end), tags),
        }));
        edits
    }

    /// Where the white space starts that ends at `end`.
    fn space_before(&self, end: usize) -> usize {
        self.text[..end].trim_ascii_end().len()
    }

    fn refer(&self, word: Element) -> Option<Edit> {
        let written = word.written_attributes().find(|attribute| attribute.name == "TAGREFS");
        let numbers = self.references.get(&word.range().start).map_or(&[][..], Vec::as_slice);
        let earlier = written.as_ref().map_or("", |attribute| attribute.value);
        if numbers.is_empty() && !earlier.contains(OWN) {
            return None;
        }
        let others = earlier.split_whitespace().filter(|id| !id.starts_with(OWN)).map(|id| id.replace('"', "&quot;"));
        let ids = others.chain(numbers.iter().map(|number| format!("{OWN}{number}"))).collect::<Vec<_>>().join(" ");
        let end = word.attributes_end();
        let range = written.map_or(end..end, |attribute| self.space_before(attribute.range.start)..attribute.range.end);
        Some((range, if ids.is_empty() { ids } else { format!(r#" TAGREFS="{ids}""#) }))
    }
}

fn attributes(mention: &Mention) -> Vec<(&'static str, String)> {
    let link = mention.link.link();
    let url = link.and_then(|link| entity_url(&link.id));
    // An id that is no URI has nowhere else to go.
    let description =
        link.map(|link| if url.is_some() { link.label.clone() } else { format!("{} ({})", link.label, link.id) });
    let stated = [
        ("TYPE", Some(mention.kind.clone())),
        ("LABEL", Some(mention.surface.clone())),
        ("DESCRIPTION", description),
        ("URI", url),
    ];
    stated.into_iter().filter_map(|(name, value)| Some((name, value.filter(|value| !value.is_empty())?))).collect()
}

fn escape(value: &str, is_unicode: bool) -> String {
    let escaped = |c: char| match c {
        _ if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => Cow::from(" "),
        _ if c.is_ascii() || is_unicode => quick_xml::escape::escape(c.to_string()),
        _ => format!("&#{};", u32::from(c)).into(),
    };
    value.chars().map(escaped).collect()
}
