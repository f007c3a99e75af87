//! A publication date, known to the day, the month or the year.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Written `1858-12-07`, `1858-12` or `1858`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(into = "String", try_from = "String")]
pub struct Date {
    year: u16,
    month: Option<u8>,
    day: Option<u8>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum DateError {
    #[error("`{0}` is not a date; write it as 1858-12-07, 1858-12 or 1858")]
    Invalid(String),
    #[error("`{0}` may have the day or the month first; write it as 1858-12-07")]
    Ambiguous(String),
}

/// How the months' names begin in English, German and French.
const MONTHS: [&[&str]; 12] = [
    &["jan", "jän"],
    &["feb", "fév", "fev"],
    &["mar", "mär", "mrz"],
    &["apr", "avr"],
    &["may", "mai"],
    &["jun", "juin"],
    &["jul", "juil"],
    &["aug", "aoû", "aou"],
    &["sep"],
    &["oct", "okt"],
    &["nov"],
    &["dec", "dez", "déc"],
];

impl Date {
    /// Returns `None` for a day that no calendar has, or a year outside 1000 to 9999.
    pub fn new(year: u16, month: Option<u8>, day: Option<u8>) -> Option<Self> {
        // Every fourth year may be a leap year: papers dated by the Julian calendar have a 29 February 1900.
        let days = match month {
            None => 0,
            Some(2) => 28 + u8::from(year.is_multiple_of(4)),
            Some(4 | 6 | 9 | 11) => 30,
            Some(1..=12) => 31,
            Some(_) => return None,
        };
        let valid = (1000..=9999).contains(&year) && day.is_none_or(|day| (1..=days).contains(&day));
        valid.then_some(Self { year, month, day })
    }

    /// Whether it is known to the day.
    pub fn is_full(self) -> bool {
        self.day.is_some()
    }

    pub fn year(self) -> i32 {
        self.year.into()
    }
}

impl FromStr for Date {
    type Err = DateError;

    /// Takes any spelling that has one reading, such as `7.12.1858`, `18581207` or `Dec 7, 1858`. A time is ignored.
    fn from_str(text: &str) -> Result<Self, DateError> {
        let lower = text.to_lowercase();
        let day = lower.split_once(':').map_or(&*lower, |(before, _)| before.trim_end_matches(char::is_numeric));
        let day = if day.len() < lower.len() { day.trim_end_matches('t') } else { day };
        let parts: Vec<_> = day.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()).collect();
        let named = |part: &str| MONTHS.iter().position(|names| names.iter().any(|name| part.starts_with(name)));
        let month = |part: &str| part.parse().ok().or_else(|| Some(named(part)? as u8 + 1));
        let full = |year: &str, month_part: &str, day: &str| {
            let day = ["st", "nd", "rd", "th", "er"].into_iter().find_map(|end| day.strip_suffix(end)).unwrap_or(day);
            Self::new(year.parse().ok()?, Some(month(month_part)?), Some(day.parse().ok()?))
        };
        let is_year =
            |part: &str| part.len() == 4 && part.starts_with(char::is_numeric) && part.ends_with(char::is_numeric);
        let date = match parts[..] {
            _ if day.trim_start().starts_with('-') => None,
            [digits] if digits.len() == 8 && digits.is_ascii() => full(&digits[..4], &digits[4..6], &digits[6..]),
            [year] | [year, "00" | "0"] | [year, "00", "00"] => {
                year.parse().ok().and_then(|year| Self::new(year, None, None))
            }
            [year, part] | [part, year] | [year, part, "00"] if is_year(year) => {
                month(part).and_then(|month| Self::new(year.parse().ok()?, Some(month), None))
            }
            [year, month, day] if is_year(year) => full(year, month, day),
            [first, second, year] => match (full(year, second, first), full(year, first, second)) {
                // With full stops, the day comes first everywhere.
                (Some(one), Some(other)) if one != other && !day.contains('.') => {
                    return Err(DateError::Ambiguous(text.to_owned()));
                }
                (day_first, month_first) => day_first.or(month_first),
            },
            _ => None,
        };
        date.ok_or_else(|| DateError::Invalid(text.to_owned()))
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.year)?;
        [self.month, self.day].into_iter().flatten().try_for_each(|part| write!(f, "-{part:02}"))
    }
}

impl From<Date> for String {
    fn from(date: Date) -> Self {
        date.to_string()
    }
}

impl TryFrom<String> for Date {
    type Error = DateError;

    fn try_from(text: String) -> Result<Self, DateError> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<String, DateError> {
        text.parse().map(Date::into)
    }

    #[test]
    fn every_spelling_with_one_reading_gives_that_date() {
        let numbers =
            ["1858-12-07", " 1858/12/7 ", "7.12.1858", "18581207", "1858-12-07T00:00:00Z", "1858-12-07 10:30"];
        let words =
            ["7 December 1858", "Dec 7th, 1858", "7. Dezember 1858", "7 déc. 1858", "07-DEC-1858", "[1858-12-07]"];

        assert_eq!(numbers.map(read), words.map(|_| Ok("1858-12-07".to_owned())));
        assert_eq!(words.map(read), numbers.map(read));
        let others = ["1858", "1858-00-00", "1858-12", "12/1858", "12/25/1858", "25/12/1858", "1900-02-29"];
        let dates = ["1858", "1858", "1858-12", "1858-12", "1858-12-25", "1858-12-25", "1900-02-29"];
        assert_eq!(others.map(|text| read(text).unwrap()), dates);
    }

    #[test]
    fn a_date_with_two_readings_or_none_is_refused() {
        assert_eq!(read("07/12/1858"), Err(DateError::Ambiguous("07/12/1858".to_owned())));
        for text in ["", "58", "1858-13-01", "1859-02-29", "7.12.58", "1858-1859", "-1858", "soon"] {
            assert_eq!(read(text), Err(DateError::Invalid(text.to_owned())));
        }
    }
}
