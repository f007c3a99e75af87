//! A light tree over the text of an XML or HTML file. Elements are positions in that text, so nothing is copied.

mod parse;

use std::{borrow::Cow, iter, ops::Range};

use encoding_rs::Encoding;
use quick_xml::{
    Reader,
    escape::unescape,
    events::{Event, attributes::Attributes},
};

use crate::{ReadError, text};

/// Turns a file's bytes into text, by the encoding that it declares unless they are UTF-8.
pub(crate) fn decode(bytes: Vec<u8>) -> Result<String, ReadError> {
    if str::from_utf8(&bytes).is_err()
        && let Some(encoding) = declared_encoding(&bytes).filter(|it| it.output_encoding() != encoding_rs::UTF_8)
        && let Some(text) = encoding.decode_without_bom_handling_and_without_replacement(&bytes)
    {
        return Ok(text.into_owned());
    }
    let help =
        "if the file is Latin-1, set encoding=\"ISO-8859-1\" in its XML declaration; otherwise export it as UTF-8";
    text::from_utf8(bytes).map_err(|error| ReadError { help: help.to_owned(), ..error })
}

pub(crate) fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(1024)]);
    let (_, rest) = head.split_once("encoding").or_else(|| head.split_once("charset"))?;
    let label = rest.trim_start_matches([' ', '=', '"', '\'']).split(['"', '\'', '>', ' ']).next()?;
    Encoding::for_label(label.as_bytes())
}

pub(crate) struct Tree<'a> {
    text: &'a str,
    /// In the order of their start tags.
    nodes: Vec<Node>,
}

/// Byte positions in the text.
#[derive(Clone, Copy)]
struct Node {
    start: u32,
    local_name: u32,
    attributes: u32,
    /// After the start tag.
    content: u32,
    /// At the end tag.
    content_end: u32,
    end: u32,
    /// The index of the first node that is not inside this one.
    after: u32,
}

impl Tree<'_> {
    pub fn root(&self) -> Element<'_> {
        Element { tree: self, index: 0 }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Element<'a> {
    tree: &'a Tree<'a>,
    index: u32,
}

/// An attribute as the file has it.
pub(crate) struct Written<'a> {
    /// With its prefix.
    pub name: &'a str,
    /// Still escaped.
    pub value: &'a str,
    /// From its name through its closing quote.
    pub range: Range<usize>,
}

/// What an element holds directly.
pub(crate) enum Content<'a> {
    Text(Cow<'a, str>),
    Element(Element<'a>),
}

impl<'a> Element<'a> {
    fn node(self) -> Node {
        self.tree.nodes[self.index as usize]
    }

    fn slice(self, start: u32, end: u32) -> &'a str {
        &self.tree.text[start as usize..end as usize]
    }

    /// Without its namespace prefix.
    pub fn name(self) -> &'a str {
        self.slice(self.node().local_name, self.node().attributes)
    }

    pub fn is(self, name: &str) -> bool {
        self.name().eq_ignore_ascii_case(name)
    }

    /// Its namespace prefix with the colon, or nothing.
    pub fn prefix(self) -> &'a str {
        self.slice(self.node().start + 1, self.node().local_name)
    }

    /// From the start of its start tag to the end of its end tag.
    pub fn range(self) -> Range<usize> {
        self.node().start as usize..self.node().end as usize
    }

    /// Between its tags. For an element written as one tag, the empty range after that tag.
    pub fn inner_range(self) -> Range<usize> {
        self.node().content as usize..self.node().content_end as usize
    }

    /// After its last attribute, or after its name if it has none.
    pub fn attributes_end(self) -> usize {
        self.node().attributes as usize + self.attribute_list().len()
    }

    fn attribute_list(self) -> &'a str {
        let list = self.slice(self.node().attributes, self.node().content - 1);
        list.strip_suffix('/').unwrap_or(list).trim_ascii_end()
    }

    pub fn written_attributes(self) -> impl Iterator<Item = Written<'a>> {
        let text = self.tree.text;
        let position = move |part: &str| part.as_ptr().addr() - text.as_ptr().addr();
        let mut attributes = Attributes::html(self.attribute_list(), 0);
        attributes.with_checks(false);
        attributes.flatten().filter_map(move |attribute| match (attribute.key.0, attribute.value) {
            (name, Cow::Borrowed(value)) if text.as_bytes().as_ptr_range().contains(&value.as_ptr()) => {
                Some(Written { name, value, range: position(name)..position(value) + value.len() + 1 })
            }
            _ => None,
        })
    }

    /// The values of these attributes under any prefix, found in one pass. A blank value counts as none.
    pub fn attributes<const N: usize>(self, names: [&str; N]) -> [Option<Cow<'a, str>>; N] {
        let mut values = [const { None }; N];
        for Written { name, value, .. } in self.written_attributes() {
            let name = name.bytes().position(|byte| byte == b':').map_or(name, |colon| &name[colon + 1..]);
            if let Some(place) = names.iter().position(|wanted| wanted.eq_ignore_ascii_case(name)) {
                let value = value.trim();
                values[place] = (!value.is_empty()).then(|| unescape(value).unwrap_or(value.into()));
            }
        }
        values
    }

    pub fn attribute(self, name: &str) -> Option<Cow<'a, str>> {
        let [value] = self.attributes([name]);
        value
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let inside = move |index| (index < self.node().after).then_some(Self { index, ..self });
        iter::successors(inside(self.index + 1), move |child| inside(child.node().after))
    }

    pub fn child(self, name: &str) -> Option<Self> {
        self.children().find(|child| child.is(name))
    }

    /// Every element inside it, in the file's order.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index + 1..self.node().after).map(move |index| Self { index, ..self })
    }

    pub fn find(self, name: &str) -> Option<Self> {
        self.descendants().find(|element| element.is(name))
    }

    pub fn content(self) -> impl Iterator<Item = Content<'a>> {
        let mut from = self.node().content;
        self.children().map(Some).chain([None]).flat_map(move |child| {
            let markup = self.slice(from, child.map_or(self.node().content_end, |child| child.node().start));
            from = child.map_or(from, |child| child.node().end);
            let text = (!markup.is_empty()).then(|| Content::Text(character_data(markup)));
            text.into_iter().chain(child.map(Content::Element))
        })
    }

    /// All the text inside it.
    pub fn text(self) -> Cow<'a, str> {
        character_data(self.slice(self.node().content, self.node().content_end))
    }

    /// Its text with runs of white space made single, unless it has none.
    pub fn words(self) -> Option<String> {
        Some(self.text().split_whitespace().collect::<Vec<_>>().join(" ")).filter(|words| !words.is_empty())
    }
}

fn character_data(markup: &str) -> Cow<'_, str> {
    if !markup.contains(['<', '&']) {
        return markup.into();
    }
    let mut reader = Reader::from_str(markup);
    parse::tolerate_html(&mut reader);
    let mut text = String::new();
    loop {
        match reader.read_event() {
            Ok(Event::Text(part)) => text.push_str(&part),
            Ok(Event::CData(part)) => text.push_str(&part),
            Ok(Event::GeneralRef(name)) => {
                let reference = format!("&{};", &*name);
                text.push_str(unescape(&reference).as_deref().unwrap_or(&reference));
            }
            Ok(Event::Eof) | Err(_) => return text.into(),
            Ok(_) => {}
        }
    }
}
