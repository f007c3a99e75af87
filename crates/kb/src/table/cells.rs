//! The values of a table's cells, in the spellings that people and spreadsheets give them.

use dateline_document::Candidate;
use dateline_document::qid;

use super::Row;
use crate::{Entity, Fault, Kind, Names};

/// The titles that each column may have. The first two are required.
pub(super) const COLUMNS: [&[&str]; 13] = [
    &["id", "qid"],
    &["names", "name", "label"],
    &["kind"],
    &["subkind"],
    &["born"],
    &["died"],
    &["lat", "latitude"],
    &["lon", "longitude"],
    &["country"],
    &["population"],
    &["sitelinks"],
    &["description"],
    &["former_ids"],
];

pub(super) fn row(cells: [&str; COLUMNS.len()]) -> Result<Row, Fault> {
    let [id, names, kind, subkind, born, died, lat, lon, country, population, sitelinks, description, former] = cells;
    const YEAR: &str = "write a year such as 1850, or -100 for 100 BCE, or leave the cell empty";
    const COUNT: &str = "write a whole number, or leave the cell empty";
    const DEGREES: &str = "write decimal degrees such as 46.2044, or leave the cell empty";
    let lat = optional("lat", lat, DEGREES, |cell| degrees(cell, 90.0))?;
    let lon = optional("lon", lon, DEGREES, |cell| degrees(cell, 180.0))?;
    let entity = Entity {
        id: parse_id(id)?,
        names: parse_names(names)?,
        kind: optional("kind", kind, "write person, place, organization or other, or nothing", Kind::of_type)?,
        subkind: subkind.to_owned(),
        born: optional("born", born, YEAR, year)?,
        died: optional("died", died, YEAR, year)?,
        position: lat.zip(lon),
        country: country.to_uppercase(),
        population: optional("population", population, COUNT, count)?,
        sitelinks: optional("sitelinks", sitelinks, COUNT, |cell| count(cell)?.try_into().ok())?,
        description: description.to_owned(),
        ..Entity::default()
    };
    let former_ids = former.split('|').map(str::trim).filter(|id| !id.is_empty()).map(parse_id);
    Ok(Row { entity, former_ids: former_ids.collect::<Result<_, _>>()? })
}

fn optional<T>(column: &str, cell: &str, help: &'static str, parse: fn(&str) -> Option<T>) -> Result<Option<T>, Fault> {
    const UNKNOWN: [&str; 12] = ["", "-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none", "unknown"];
    // `--01-04` is a day without a year.
    if cell.starts_with("--") || UNKNOWN.iter().any(|unknown| unknown.eq_ignore_ascii_case(cell)) {
        return Ok(None);
    }
    let value = parse(&cell.replace('−', "-"));
    value.map(Some).ok_or_else(|| Fault(format!("`{}` cannot be read as `{column}`", cell.escape_debug()), help))
}

/// An id as a cell gives it. The address of a Wikidata item stands for its QID.
pub fn parse_id(id: &str) -> Result<String, Fault> {
    if id.is_empty() || id == Candidate::NIL || id.contains(|c: char| c == '|' || c.is_control()) {
        let help = "give each row an id that is not NIL and has no vertical bar, tab or line break";
        return Err(Fault(format!("`{}` cannot be an id", id.escape_debug()), help));
    }
    let item =
        id.split_once("wikidata.org/").and_then(|(_, path)| path.rsplit('/').next()).filter(|id| qid(id).is_some());
    Ok(item.unwrap_or(id).to_owned())
}

fn parse_names(cell: &str) -> Result<Names<String>, Fault> {
    let mut names = Names::default();
    for item in cell.split('|').map(str::trim) {
        let (language, name) =
            item.split_once(':').filter(|(tag, _)| is_language(tag)).unwrap_or((Names::UNTAGGED, item));
        if !name.trim().is_empty() {
            names.push(&language.split('-').next().unwrap_or(language).to_lowercase(), name.trim());
        }
    }
    let help = "write one or more names on one line, such as de:Genf|fr:Genève";
    if cell.contains(['\n', '\r']) {
        return Err(Fault("the names hold a line break, or a quotation mark is not closed".to_owned(), help));
    }
    if names.iter().next().is_none() {
        return Err(Fault("the row has no name".to_owned(), help));
    }
    Ok(names)
}

/// `de`, `DE`, `de-CH` or `gsw`; not the `SBB` of `SBB: Cargo`.
fn is_language(tag: &str) -> bool {
    match tag.split('-').next().unwrap_or(tag).as_bytes() {
        code @ [_, _] => code.iter().all(u8::is_ascii_alphabetic) && !tag.contains(' '),
        code @ [_, _, _] => code.iter().all(u8::is_ascii_lowercase) && !tag.contains(' '),
        _ => false,
    }
}

/// A number, or the four-digit year of a date in any order. `BC` and `BCE` make it negative.
fn year(cell: &str) -> Option<i32> {
    let upper = cell.to_uppercase();
    let before_christ = ["BCE", "BC"].iter().find_map(|era| upper.strip_suffix(era));
    let digits = before_christ.unwrap_or(&upper).trim().trim_start_matches(['-', '+']);
    let mut years = digits.split(|c: char| !c.is_ascii_digit()).filter(|group| group.len() == 4);
    let of_date =
        years.next().filter(|_| years.next().is_none() && !digits.contains("CHR") && !digits.contains("J.-C"));
    let year: i32 = count(digits).or_else(|| of_date?.parse().ok())?.try_into().ok()?;
    let negative = cell.starts_with('-') || before_christ.is_some();
    (negative || year <= 9999).then_some(if negative { -year } else { year })
}

/// A whole number, with or without marks between thousands, zeros after the point, or an exponent.
fn count(cell: &str) -> Option<u64> {
    if cell.contains(['e', 'E']) {
        return cell.replace(',', ".").parse::<f64>().ok().filter(|&value| value >= 0.0).map(|value| value as u64);
    }
    let whole = [".0", ",0", ".00", ",00"].iter().find_map(|zeros| cell.strip_suffix(zeros)).unwrap_or(cell);
    let groups: Vec<&str> = whole.split([',', '.', ' ', '\'', '’', '\u{a0}', '\u{202f}']).collect();
    let grouped = groups.len() == 1 || (groups[0].len() <= 3 && groups[1..].iter().all(|group| group.len() == 3));
    groups.concat().parse().ok().filter(|_| grouped)
}

fn degrees(cell: &str, limit: f32) -> Option<f32> {
    cell.trim_end_matches('°').replace(',', ".").parse().ok().filter(|value: &f32| value.abs() <= limit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_year_is_read_from_numbers_and_dates() {
        let cells = ["1850", "1850.0", "1,850", "+1850-00-00T00:00:00Z", "04.03.1850", "3/4/1850", "4 March 1850"];

        assert_eq!(cells.map(year), [Some(1850); 7]);
        assert_eq!(["-100", "100 BCE", "-0100-07-12"].map(year), [Some(-100); 3]);
        assert_eq!(["3/4/50", "1850-1851", "45123", "soon", "1200 v. Chr."].map(year), [None; 5]);
    }

    #[test]
    fn a_count_is_read_with_any_mark_between_thousands() {
        let cells = ["1200000", "1,200,000", "1.200.000,00", "1'200'000", "1 200 000", "1.2E+06", "1200000.0"];

        assert_eq!(cells.map(count), [Some(1_200_000); 7]);
        assert_eq!(["1.2", "-5", "many"].map(count), [None; 3]);
    }
}
