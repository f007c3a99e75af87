//! The date that a path states.

use std::ops::RangeInclusive;

use dateline_document::Date;

/// No newspaper is older, and a later date in a path is as likely to be that of the scanning or the delivery.
const YEARS: RangeInclusive<u16> = 1600..=1995;

/// The last full date that stands alone in the path: `1858-12-07`, `1858_12_07`, `07.12.1858`, or the folders
/// `1858/12/07` and `1858/1207`. A run of digits such as `18581207` may be any number, and is never taken for one.
pub(crate) fn in_path(path: &str) -> Option<Date> {
    let is_separator = |c: char| !c.is_ascii_alphanumeric();
    let run = |part| (str::trim_end_matches(part, is_separator), part.chars().last().filter(|&c| is_separator(c)));
    let runs: Vec<_> = path.split_inclusive(is_separator).map(run).collect();
    (0..runs.len()).rev().find_map(|first| match runs[first..] {
        [(year, Some('/')), (rest, Some('/')), ..] if rest.len() == 4 => date(year, &rest[..2], &rest[2..]),
        [(year, Some(one @ ('-' | '_' | '.' | '/'))), (month, Some(other)), (day, _), ..] if one == other => {
            date(year, month, day).or_else(|| date(day, month, year).filter(|_| one == '.'))
        }
        _ => None,
    })
}

fn date(year: &str, month: &str, day: &str) -> Option<Date> {
    let year = year.parse().ok().filter(|number| year.len() == 4 && YEARS.contains(number))?;
    let two_digits = |text: &str| text.parse().ok().filter(|_| text.len() == 2);
    Date::new(year, Some(two_digits(month)?), Some(two_digits(day)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_full_date_that_stands_alone_is_taken() {
        let dated =
            ["a/1858-12-07_01-00001.xml", "a/1858/12/07/1.xml", "x_1858_12_07.txt", "1858/1207/p.xml", "é07.12.1858"];
        let undated =
            ["18581207.xml", "1858/12.xml", "a11858-12-07.xml", "1858-12-071", "1858-13-07", "0001-01-01", ""];

        assert_eq!(dated.map(in_path), ["1858-12-07".parse().ok(); 5]);
        assert_eq!(undated.map(in_path), [None; 7]);
        assert_eq!(in_path("1858-12-07/2019-07-11/p.xml"), "1858-12-07".parse().ok());
    }
}
