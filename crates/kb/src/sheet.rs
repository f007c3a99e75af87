//! Reads a table as a program or a spreadsheet saves it.

use std::{
    borrow::Cow,
    io::{self, BufRead, Read},
    path::Path,
};

use csv::{ByteRecord, ReaderBuilder};

use crate::{KbError, input};

/// A title may push the header down this far.
const HEADER_WITHIN_LINES: u64 = 50;
const HEADER_BYTES: u64 = 1 << 16;

/// A cause, and what to do about it.
pub struct Fault(pub String, pub &'static str);

struct Header<const N: usize> {
    line: u64,
    separator: u8,
    width: usize,
    /// Where each of the wanted columns stands.
    positions: [Option<usize>; N],
}

/// Calls `add` with the line of each row and what `parse` makes of its cells. The first bad row ends the reading.
///
/// `columns` holds the titles, in lower case, that each column may have. The first two columns are required.
pub fn read_sheet<const N: usize, Row>(
    path: &Path,
    columns: [&[&str]; N],
    parse: impl Fn([&str; N]) -> Result<Row, Fault>,
    mut add: impl FnMut(u64, Row) -> Result<(), KbError>,
) -> Result<(), KbError> {
    let at = |line: u64| move |Fault(cause, help)| KbError::Source { path: path.to_owned(), line, cause, help };
    let mut input = input::open(path)?;
    let Some(header) = find_header(&mut input, columns).map_err(KbError::io(path))? else {
        let cause = format!("there is no header with the columns `{}` and `{}`", columns[0][0], columns[1][0]);
        return Err(at(1)(Fault(
            cause,
            "save the table as TSV or CSV in UTF-8, with a first row that names its columns",
        )));
    };
    let mut rows = reader(header.separator).from_reader(input);
    let mut row = ByteRecord::new();
    while rows.read_byte_record(&mut row).map_err(|error| KbError::io(path)(error.into()))? {
        let line = header.line + row.position().map_or(0, csv::Position::line);
        if let Some(row) = parse_row(&row, &header, columns, &parse).map_err(at(line))? {
            add(line, row)?;
        }
    }
    Ok(())
}

/// Between tabs a quotation mark may be plain text, so there [`text`] removes the quotes, a cell at a time.
fn reader(separator: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).quoting(separator != b'\t').has_headers(false).flexible(true);
    builder
}

fn text(cell: &[u8], separator: u8) -> Option<Cow<'_, str>> {
    let cell = str::from_utf8(cell).ok()?.trim();
    let quoted = cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"'));
    Some(match quoted.filter(|inner| separator == b'\t' && !inner.replace("\"\"", "").contains('"')) {
        Some(inner) => inner.trim().replace("\"\"", "\"").into(),
        None => cell.into(),
    })
}

fn find_header<const N: usize>(input: &mut impl BufRead, columns: [&[&str]; N]) -> io::Result<Option<Header<N>>> {
    for line in 1..=HEADER_WITHIN_LINES {
        let bytes = read_line(input)?;
        if let Some(header) = b"\t,;".iter().find_map(|&separator| parse_header(&bytes, separator, line, columns)) {
            return Ok(Some(header));
        }
    }
    Ok(None)
}

/// Reads up to and over an LF, a CRLF or a CR.
fn read_line(input: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    for byte in input.by_ref().take(HEADER_BYTES).bytes() {
        line.push(byte?);
        if matches!(line.last(), Some(b'\r' | b'\n')) {
            break;
        }
    }
    if line.ends_with(b"\r") && input.fill_buf()?.starts_with(b"\n") {
        input.consume(1);
    }
    Ok(line)
}

fn parse_header<const N: usize>(bytes: &[u8], separator: u8, line: u64, columns: [&[&str]; N]) -> Option<Header<N>> {
    let row = reader(separator).from_reader(bytes).into_byte_records().next()?.ok()?;
    let titles: Vec<String> = row.iter().map(|cell| text(cell, separator).unwrap_or_default().to_lowercase()).collect();
    let positions = columns.map(|names| names.iter().find_map(|name| titles.iter().position(|title| title == name)));
    let [Some(_), Some(_), ..] = positions[..] else { return None };
    Some(Header { line, separator, width: titles.len(), positions })
}

/// Returns `None` for an empty row, and for the header again, as in tables that were joined.
fn parse_row<const N: usize, Row>(
    row: &ByteRecord,
    header: &Header<N>,
    columns: [&[&str]; N],
    parse: impl Fn([&str; N]) -> Result<Row, Fault>,
) -> Result<Option<Row>, Fault> {
    let not_utf8 =
        || Fault("the text is not UTF-8".to_owned(), "save the table again as UTF-8 (\"CSV UTF-8\" in Excel)");
    let cells: Vec<_> =
        row.iter().map(|cell| text(cell, header.separator).ok_or_else(not_utf8)).collect::<Result<_, _>>()?;
    if cells.iter().skip(header.width).any(|cell| !cell.is_empty()) {
        let cause = format!("the row has {} cells, and the header {}", cells.len(), header.width);
        return Err(Fault(cause, "put a cell that holds the separator in double quotes"));
    }
    let values =
        header.positions.map(|position| position.and_then(|at| cells.get(at)).map_or("", |cell| cell.as_ref()));
    let is_header = values.iter().zip(columns).take(2).all(|(value, names)| names.contains(&&*value.to_lowercase()));
    if is_header || cells.iter().all(|cell| cell.is_empty()) {
        return Ok(None);
    }
    parse(values).map(Some)
}
