//! Language codes, from the many ways in which files and people name a language.

use isolang::Language;

/// The codes of ISO 639-2/B, which library catalogues use, that differ from ISO 639-3.
const BIBLIOGRAPHIC: &str = "alb:sq arm:hy baq:eu bur:my chi:zh cze:cs dut:nl fre:fr geo:ka ger:de gre:el ice:is \
    mac:mk mao:mi may:ms per:fa rum:ro slo:sk tib:bo wel:cy";
/// Native names, and Tesseract's name for German in Fraktur.
const OTHER_NAMES: &str = "deutsch:de français:fr francais:fr frk:de";

/// Gives `de` for `de-CH`, `DE`, `deu`, `ger`, `German` or `GermanStandard`, and `None` for what names no language.
pub fn language_code(name: &str) -> Option<&'static str> {
    let name = name.trim().trim_start_matches("Old").split(['-', '_', '+', ' ', ',']).next()?;
    let second_word = name.char_indices().skip(3).find(|(_, c)| c.is_uppercase() && name.contains(char::is_lowercase));
    let name = name[..second_word.map_or(name.len(), |(byte, _)| byte)].to_lowercase();
    let mut listed = BIBLIOGRAPHIC.split(' ').chain(OTHER_NAMES.split(' ')).filter_map(|pair| pair.split_once(':'));
    if let Some((_, code)) = listed.find(|(other, _)| *other == name) {
        return Some(code);
    }
    let language = match name.len() {
        2 => Language::from_639_1(&name),
        3 => Language::from_639_3(&name).filter(|_| !matches!(&*name, "und" | "mul" | "mis" | "zxx")),
        _ => Language::from_name_lowercase(&name),
    }?;
    Some(language.to_639_1().unwrap_or(language.to_639_3()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_name_of_a_language_gives_its_code() {
        let names = ["de", " DE ", "de-CH", "deu", "ger", "German", "GERMAN", "GermanStandard", "OldGerman", "deu+fra"];

        assert_eq!(names.map(language_code), [Some("de"); 10]);
        assert_eq!(["en_US", "gsw", "und", "", "q1"].map(language_code), [Some("en"), Some("gsw"), None, None, None]);
    }
}
