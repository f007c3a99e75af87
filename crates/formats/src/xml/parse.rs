//! Builds the tree, and refuses what is malformed, too deep, or declares entities.

use std::fmt::Display;

use quick_xml::{
    Reader,
    escape::unescape,
    events::{BytesStart, Event},
};

use super::{Node, Tree};
use crate::{ReadError, limits, text::line_after};

/// The HTML elements that have no end tag.
const VOID: [&str; 8] = ["meta", "link", "br", "hr", "img", "base", "input", "wbr"];

pub(super) fn tolerate_html(reader: &mut Reader<&[u8]>) {
    let config = reader.config_mut();
    (config.check_end_names, config.allow_unmatched_ends, config.allow_dangling_amp) = (false, true, true);
}

impl<'a> Tree<'a> {
    /// With `html`, end tags may be missing where HTML allows it, and attributes need no quotes.
    pub fn parse(text: &'a str, html: bool) -> Result<Self, ReadError> {
        let mut parser = Parser { tree: Tree { text, nodes: Vec::new() }, open: Vec::new(), html };
        // The reader would pass over a byte order mark without counting it.
        let marks = text.len() - text.trim_start_matches('\u{feff}').len();
        let mut reader = Reader::from_str(&text[marks..]);
        if html {
            tolerate_html(&mut reader);
        }
        loop {
            let start = reader.buffer_position() as u32 + marks as u32;
            let event = reader.read_event().map_err(malformed);
            let end = reader.buffer_position() as u32 + marks as u32;
            let at_end = matches!(event, Ok(Event::Eof));
            let place = |error: ReadError| error.at(line_after(&text.as_bytes()[..start as usize]));
            event.and_then(|event| parser.take(event, start, end)).map_err(place)?;
            if at_end {
                return Ok(parser.tree);
            }
        }
    }
}

fn malformed(cause: impl Display) -> ReadError {
    let cause: String = cause.to_string().chars().take(200).collect();
    ReadError::new(format!("the XML is cut off or malformed: {cause}"), "copy or export the file again")
}

fn beyond(limit: usize, what: &str) -> ReadError {
    ReadError::new(format!("the XML has more than the limit of {limit} {what}"), "check that this is an OCR page")
}

struct Parser<'a> {
    tree: Tree<'a>,
    /// The indices of the elements whose end tags are yet to come.
    open: Vec<u32>,
    html: bool,
}

impl Parser<'_> {
    fn take(&mut self, event: Event, start: u32, end: u32) -> Result<(), ReadError> {
        match event {
            Event::Start(tag) if !(self.html && VOID.iter().any(|it| it.eq_ignore_ascii_case(tag.name().0))) => {
                if self.html && tag.name().0.eq_ignore_ascii_case("p") && self.innermost("p").is_some() {
                    self.close("p", start, start);
                }
                let index = self.push(&tag, start, end)?;
                self.open.push(index);
            }
            Event::Start(tag) | Event::Empty(tag) => _ = self.push(&tag, start, end)?,
            Event::End(tag) => self.close(tag.local_name().as_ref(), start, end),
            Event::GeneralRef(name) if !self.html => drop(unescape(&format!("&{};", &*name)).map_err(malformed)?),
            Event::DocType(declarations) if declarations.contains("<!ENTITY") => {
                let cause = "the file declares entities of its own, which dateline never expands";
                return Err(ReadError::new(
                    cause,
                    "if you trust the file, expand them with `xmllint --noent --dropdtd`",
                ));
            }
            Event::Eof if self.tree.nodes.is_empty() => return Err(malformed("it has no element")),
            Event::Eof => {
                // HTML may leave its outermost two elements open, and no others.
                let mut open = self.open.iter().rev().map(|&index| super::Element { tree: &self.tree, index });
                if let Some(element) = open.find(|it| !(self.html && (it.is("html") || it.is("body")))) {
                    return Err(malformed(format!("the file ends inside <{}>", element.name())));
                }
                self.close_down_to(0, start, end);
            }
            _ => {}
        }
        Ok(())
    }

    fn push(&mut self, tag: &BytesStart, start: u32, end: u32) -> Result<u32, ReadError> {
        let nodes = &mut self.tree.nodes;
        if self.open.len() >= limits::NESTING {
            return Err(beyond(limits::NESTING, "levels of nesting"));
        } else if nodes.len() >= limits::ELEMENTS {
            return Err(beyond(limits::ELEMENTS, "elements"));
        } else if self.open.is_empty() && !nodes.is_empty() {
            return Err(ReadError::new("a second root element follows the first", "keep each page in its own file"));
        }
        if !self.html {
            for attribute in tag.attributes().with_checks(false) {
                let value = attribute.map_err(malformed)?.value;
                if value.as_bytes().contains(&b'&') {
                    unescape(&value).map_err(malformed)?;
                }
            }
        }
        let (index, attributes) = (nodes.len() as u32, start + 1 + tag.name().0.len() as u32);
        let local_name = attributes - tag.local_name().as_ref().len() as u32;
        nodes.push(Node { start, local_name, attributes, content: end, content_end: end, end, after: index + 1 });
        Ok(index)
    }

    /// The depth of the innermost open element of this name.
    fn innermost(&self, name: &str) -> Option<usize> {
        self.open.iter().rposition(|&index| super::Element { tree: &self.tree, index }.is(name))
    }

    fn close(&mut self, name: &str, start: u32, end: u32) {
        if let Some(depth) = self.innermost(name) {
            self.close_down_to(depth, start, end);
        }
    }

    fn close_down_to(&mut self, depth: usize, start: u32, end: u32) {
        let after = self.tree.nodes.len() as u32;
        for (level, index) in self.open.drain(depth..).enumerate() {
            let node = &mut self.tree.nodes[index as usize];
            (node.content_end, node.end, node.after) = (start, if level == 0 { end } else { start }, after);
        }
    }
}
