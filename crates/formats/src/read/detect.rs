//! Tells a file's format from its first bytes.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use quick_xml::{Reader, events::Event};

use crate::{conll, hipe};

/// Enough for a licence in a comment above the root element.
const HEAD_BYTES: usize = 16 << 10;

pub(super) type Stream<'a> = Box<dyn BufRead + 'a>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Gzip,
    Bzip2,
    Zip,
    Tar,
    Mets,
    Layout(Layout),
    /// `has_text` is whether a key near its start is that of a text.
    Jsonl {
        has_text: bool,
    },
    /// An array, or objects spread over several lines.
    Json {
        has_text: bool,
    },
    Hipe,
    /// A HIPE table with other separators, with quotes, or without its tokens in the first column.
    SpoiltHipe,
    Conll,
    Text,
    /// XML that is not OCR, by the name of its root.
    OtherXml(String),
    Binary,
    Empty,
}

/// The formats that describe a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layout {
    Alto,
    Page,
    Hocr,
    Abbyy,
}

/// Returns the input whole again. Text comes back without a byte order mark, and UTF-16 as UTF-8.
pub(super) fn detect<'a>(input: impl Read + 'a) -> io::Result<(Kind, Stream<'a>)> {
    let (head, input) = peek(input)?;
    if let Some(kind) = container(&head) {
        return Ok((kind, input));
    }
    if encoding_rs::Encoding::for_bom(&head).is_none() {
        return Ok((of_text(&head), input));
    }
    let (head, input) = peek(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input))?;
    Ok((of_text(&head), input))
}

/// Whether this text would be read as prose, and not as a table, JSON or XML.
pub fn is_plain_text(text: &str) -> bool {
    matches!(of_text(&text.as_bytes()[..text.len().min(HEAD_BYTES)]), Kind::Text | Kind::Empty)
}

fn peek<'a>(mut input: impl Read + 'a) -> io::Result<(Vec<u8>, Stream<'a>)> {
    let (mut head, mut length) = (vec![0; HEAD_BYTES], 0);
    // A whole line of JSON says enough, and the program at the other end of a pipe may be waiting for its answer.
    while length < HEAD_BYTES && !(head.starts_with(b"{\"") && head[..length].ends_with(b"}\n")) {
        match input.read(&mut head[length..]) {
            Ok(0) => break,
            Ok(count) => length += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    head.truncate(length);
    Ok((head.clone(), Box::new(Cursor::new(head).chain(BufReader::with_capacity(64 << 10, input)))))
}

fn container(head: &[u8]) -> Option<Kind> {
    match head {
        [0x1f, 0x8b, ..] => Some(Kind::Gzip),
        [b'B', b'Z', b'h', b'1'..=b'9', 0x31 | 0x17, ..] => Some(Kind::Bzip2),
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Kind::Zip),
        _ if head.get(257..262) == Some(b"ustar") && head[..257].contains(&0) => Some(Kind::Tar),
        _ => None,
    }
}

fn of_text(bytes: &[u8]) -> Kind {
    let controls = bytes.iter().filter(|&&byte| byte < 0x20 && !b"\t\n\r\x0b\x0c\x1a".contains(&byte)).count();
    if bytes.contains(&0) || controls * 20 > bytes.len() || bytes.starts_with(b"%PDF-") {
        return Kind::Binary;
    }
    let whole = String::from_utf8_lossy(bytes);
    let head = whole.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    if head.is_empty() && bytes.len() < HEAD_BYTES {
        Kind::Empty
    } else if let Some(kind) = of_markup(head).or_else(|| of_json(head)) {
        kind
    } else if head.split(['\n', '\r']).any(hipe::is_header) {
        Kind::Hipe
    } else if head.split(['\n', '\r']).any(hipe::resembles_header) {
        Kind::SpoiltHipe
    } else if conll::is_table(head) {
        Kind::Conll
    } else {
        Kind::Text
    }
}

fn of_json(head: &str) -> Option<Kind> {
    let first_line = head.split(['\n', '\r']).next()?.trim_end();
    let object = |text: &str| text.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with(['"', '}']));
    let has_text = ["\"text\"", "\"Text\"", "\"TEXT\"", "\"ft\"", "\"ppreb\""].iter().any(|key| head.contains(key));
    let (whole, lines) = (Kind::Json { has_text }, Kind::Jsonl { has_text });
    match head.strip_prefix('[') {
        Some(items) => object(items.trim_start()).then_some(whole),
        None if object(head) => Some(if first_line == "{" { whole } else { lines }),
        // A broken first line must not turn the records below it into prose.
        None => {
            head.lines().skip(1).take(3).any(|line| line.starts_with("{\"") && line.ends_with('}')).then_some(lines)
        }
    }
}

/// Returns `None` for prose that merely starts with `<`, as noisy OCR may.
fn of_markup(head: &str) -> Option<Kind> {
    let name: String = head.strip_prefix('<')?.chars().take_while(|c| c.is_alphanumeric() || *c == ':').collect();
    let declared = head.starts_with("<?xml") || head.starts_with("<!--") || head.starts_with("<!DOCTYPE");
    let mut reader = Reader::from_str(head);
    let root = loop {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) => break tag.local_name().as_ref().to_owned(),
            // The root is cut off or out of sight. Parsing the whole file finds out which.
            Ok(Event::Eof) | Err(_) if declared || name.ends_with("alto") => return Some(Kind::Layout(Layout::Alto)),
            Ok(Event::Eof) | Err(_) => return None,
            Ok(_) => {}
        }
    };
    Some(match &*root.to_ascii_lowercase() {
        "alto" => Kind::Layout(Layout::Alto),
        "mets" => Kind::Mets,
        "pcgts" => Kind::Layout(Layout::Page),
        "html" | "body" | "div" if head.contains("ocr_") || head.contains("ocr-system") => Kind::Layout(Layout::Hocr),
        "document" | "page"
            if head.contains("abbyy.com") || head.contains(" resolution=") || head.contains(" blockType=") =>
        {
            Kind::Layout(Layout::Abbyy)
        }
        _ if declared || head.contains("</") || head.contains("/>") => Kind::OtherXml(root),
        _ => return None,
    })
}
