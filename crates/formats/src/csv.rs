//! CSV for spreadsheets: a row for each mention.

use std::io::{self, Write};

use ::csv::{Terminator, WriterBuilder};
use dateline_document::{Document, Linking, Mention, PageBox};

use crate::{rows::one_line, write::entity_url};

/// Without the byte order mark, Excel reads UTF-8 as the local code page.
pub(crate) const HEADER: &str = "\u{feff}document,newspaper,date,headline,language,start,end,surface,type,fine_type,\
    confidence,link,label,link_confidence,url,page,x,y,w,h,boxes,unit\r\n";

pub(crate) fn write(document: &Document, out: &mut dyn Write) -> io::Result<()> {
    let mut writer = WriterBuilder::new().terminator(Terminator::CRLF).from_writer(out);
    document.mentions.iter().try_for_each(|mention| writer.write_record(row(document, mention)))?;
    writer.flush()
}

fn row(document: &Document, mention: &Mention) -> Vec<String> {
    let optional = |value: &Option<String>| text(value.as_deref().unwrap_or_default());
    let mut row = vec![
        text(&document.id),
        optional(&document.newspaper),
        document.date.map(String::from).unwrap_or_default(),
        optional(&document.headline),
        optional(&document.language),
        mention.span.start.0.to_string(),
        mention.span.end.0.to_string(),
        text(&mention.surface),
        text(&mention.kind),
        optional(&mention.fine_type),
        format!("{:.4}", mention.confidence),
    ];
    row.extend(match &mention.link {
        Linking::Linked(link) => {
            [text(&link.id), text(&link.label), format!("{:.4}", link.confidence), optional(&entity_url(&link.id))]
        }
        Linking::Nil => ["NIL", "", "", ""].map(String::from),
        Linking::Pending => Default::default(),
    });
    let numbers = |PageBox { page, rect }: &PageBox| {
        [i64::from(*page), rect.x.into(), rect.y.into(), rect.w.into(), rect.h.into()]
    };
    row.extend(mention.boxes.first().map(|first| numbers(first).map(|number| number.to_string())).unwrap_or_default());
    let boxes = mention.boxes.iter().map(numbers).map(|[page, x, y, w, h]| format!("p{page} {x} {y} {w} {h}"));
    row.push(boxes.collect::<Vec<_>>().join(" | "));
    let mut pages = document.source.iter().flat_map(|source| &source.pages);
    let page = mention.boxes.first().and_then(|first| pages.find(|page| page.number == first.page));
    row.push(serde_json::json!(page.and_then(|page| page.unit)).as_str().unwrap_or_default().to_owned());
    row
}

/// An apostrophe keeps a spreadsheet from running a text as a formula.
///
/// Where the list separator is a semicolon, spreadsheets start a cell after each one, quoted or not.
fn text(value: &str) -> String {
    let guarded = |part: &str| match part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']) {
        true => format!("'{part}"),
        false => part.to_owned(),
    };
    one_line(value).split_inclusive(';').map(guarded).collect()
}
