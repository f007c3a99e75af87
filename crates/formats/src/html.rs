//! One self-contained HTML page. The records go in as data, and a script draws them.

use std::{
    collections::HashSet,
    io::{self, Write},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use dateline_document::Document;
use serde::Serialize;
use serde_json::json;

/// Everything before the records.
pub(crate) fn header() -> String {
    include_str!("html/page.html").replace("/* style */", include_str!("html/style.css"))
}

/// The scripts share one scope, and each uses those before it.
pub(crate) const FOOTER: &str = concat!(
    "<script type=\"module\">\n",
    include_str!("html/data.js"),
    include_str!("html/text.js"),
    include_str!("html/sheet.js"),
    include_str!("html/card.js"),
    include_str!("html/index.js"),
    include_str!("html/main.js"),
    "</script>\n</body>\n</html>\n"
);

/// `scans` holds the pages whose scans have been written, which the articles of an issue share.
pub(crate) fn write(document: &Document, scans: &mut HashSet<(String, u32)>, out: &mut dyn Write) -> io::Result<()> {
    for page in document.source.iter().flat_map(|source| &source.pages) {
        if let (Some(scan), Some(file)) = (&page.scan, &page.file)
            && let Some(media_type) = media_type(scan)
            && scans.insert((file.clone(), page.number))
        {
            let url = format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(scan));
            data("scan", &json!({"file": file, "number": page.number, "url": url}), out)?;
        }
    }
    data("record", document, out)
}

fn media_type(image: &[u8]) -> Option<&'static str> {
    match image {
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => None,
    }
}

/// With no `<` in it, no text can end the element.
fn data(class: &str, value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    let json = serde_json::to_string(value)?.replace('<', "\\u003c");
    writeln!(out, r#"<script type="application/json" class="{class}">{json}</script>"#)
}
