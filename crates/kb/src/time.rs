//! The years that a date allows, in the three ways in which sources write one. 100 BCE is -100; there is no year 0.

/// Wikidata's numbers for precision.
const MILLENNIUM: u8 = 6;
const CENTURY: u8 = 7;
const DECADE: u8 = 8;
pub(crate) const YEAR: u8 = 9;
const DAY: u8 = 11;
/// A later year is a mistake, such as DBpedia's 5188.
const LAST_YEAR: i32 = 2200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Years {
    pub earliest: i32,
    pub latest: i32,
}

impl Years {
    /// A time of Wikidata's JSON. A full Julian date takes its Gregorian year, as it does in Wikidata's RDF.
    pub fn of_json(time: &str, precision: u8, is_julian: bool) -> Option<Self> {
        let (year, month, day) = split(time)?;
        if !is_julian || precision < DAY {
            return Self::around(year, precision);
        }
        let counted = year + i32::from(year < 0);
        let lag = |year: i32| year.div_euclid(100) - year.div_euclid(400) - 2;
        let carry =
            i32::from(month == 12 && day + lag(counted) > 31) - i32::from(month == 1 && day + lag(counted - 1) < 1);
        Self::around(without_zero(counted + carry), precision)
    }

    /// A time of Wikidata's RDF, which counts a year 0 where the precision is a year or finer.
    pub fn of_rdf(time: &str, precision: u8) -> Option<Self> {
        let (year, ..) = split(time)?;
        Self::around(if precision >= YEAR { without_zero(year) } else { year }, precision)
    }

    /// The 19th century runs from 1801 to 1900, and the 1850s from 1850 to 1859.
    fn around(year: i32, precision: u8) -> Option<Self> {
        let distance = year.abs();
        let era = |length: i32| (distance - 1) / length * length;
        let (near, far) = match precision {
            YEAR.. => (distance, distance),
            DECADE => ((distance / 10 * 10).max(1), distance / 10 * 10 + 9),
            CENTURY => (era(100) + 1, era(100) + 100),
            MILLENNIUM => (era(1000) + 1, era(1000) + 1000),
            _ => return None,
        };
        let (earliest, latest) = if year < 0 { (-far, -near) } else { (near, far) };
        (year != 0 && earliest <= LAST_YEAR).then_some(Self { earliest, latest })
    }
}

/// The year of one of DBpedia's dates or years; `None` for a day without a year, such as `--01-04`.
pub(crate) fn dbpedia_year(date: &str) -> Option<i32> {
    Years::around(split(date)?.0, YEAR).map(|years| years.earliest)
}

fn without_zero(year: i32) -> i32 {
    year - i32::from(year <= 0)
}

/// A missing month or day is 0.
fn split(time: &str) -> Option<(i32, i32, i32)> {
    let (sign, digits) = time.strip_prefix('-').map_or((1, time.trim_start_matches('+')), |digits| (-1, digits));
    let mut parts = digits.split(['-', 'T', 'Z', '+']).map(|part| part.parse::<u16>().ok().map(i32::from));
    Some((sign * parts.next()??, parts.next().flatten().unwrap_or(0), parts.next().flatten().unwrap_or(0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn span(years: Option<Years>) -> Option<(i32, i32)> {
        years.map(|years| (years.earliest, years.latest))
    }

    #[test]
    fn a_date_allows_the_years_of_its_precision() {
        let cases = [
            ("+1850-00-00T00:00:00Z", 9, Some((1850, 1850))),
            ("+00000001850-03-04T00:00:00Z", 11, Some((1850, 1850))),
            ("+1855-00-00T00:00:00Z", 8, Some((1850, 1859))),
            ("+1900-00-00T00:00:00Z", 7, Some((1801, 1900))),
            ("+1801-00-00T00:00:00Z", 7, Some((1801, 1900))),
            ("+2000-00-00T00:00:00Z", 6, Some((1001, 2000))),
            ("-0100-07-12T00:00:00Z", 11, Some((-100, -100))),
            ("-1300-01-01T00:00:00Z", 7, Some((-1300, -1201))),
            ("-13798000000-00-00T00:00:00Z", 3, None),
        ];

        assert_eq!(
            cases.map(|(time, precision, _)| span(Years::of_json(time, precision, false))),
            cases.map(|case| case.2)
        );
    }

    #[test]
    fn json_and_rdf_agree_before_christ_and_at_the_turn_of_a_julian_year() {
        let cases = [
            ("-0044-03-15T00:00:00Z", "-0043-03-13T00:00:00Z", 11),
            ("-0001-00-00T00:00:00Z", "0000-01-01T00:00:00Z", 9),
            ("-0500-00-00T00:00:00Z", "-0500-01-01T00:00:00Z", 7),
            ("+1642-12-25T00:00:00Z", "1643-01-04T00:00:00Z", 11),
            ("+1642-12-21T00:00:00Z", "1642-12-31T00:00:00Z", 11),
            ("+0001-01-01T00:00:00Z", "0000-12-30T00:00:00Z", 11),
        ];

        for (json, rdf, precision) in cases {
            assert_eq!(
                Years::of_json(json, precision, true).unwrap(),
                Years::of_rdf(rdf, precision).unwrap(),
                "{json}"
            );
        }
    }

    #[test]
    fn a_day_without_a_year_and_a_year_far_ahead_are_unknown() {
        let dates = ["1850-3-4", "1850", "1850+02:00", "-100", "--01-04", "5188-01-01", "0000", "soon"];

        assert_eq!(dates.map(dbpedia_year), [Some(1850), Some(1850), Some(1850), Some(-100), None, None, None, None]);
    }
}
