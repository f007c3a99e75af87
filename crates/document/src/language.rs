//! Language codes, from the many ways in which files and people name a language.

use isolang::Language;

/// Native names, and Tesseract's name for German in Fraktur.
const OTHER_NAMES: &str = "deutsch:de français:fr francais:fr frk:de";

/// Gives `de` for `de-CH`, `DE`, `deu`, `ger`, `German` or `GermanStandard`, and `None` for what names no language.
pub fn language_code(name: &str) -> Option<&'static str> {
    let name = name.trim().trim_start_matches("Old").split(['-', '_', '+', ' ', ',']).next()?;
    let second_word = name.char_indices().skip(3).find(|(_, c)| c.is_uppercase() && name.contains(char::is_lowercase));
    let name = name[..second_word.map_or(name.len(), |(byte, _)| byte)].to_lowercase();
    let mut listed = OTHER_NAMES.split(' ').filter_map(|pair| pair.split_once(':'));
    if let Some((_, code)) = listed.find(|(other, _)| *other == name) {
        return Some(code);
    }
    let language = match name.len() {
        2 => Language::from_639_1(&name),
        _ if matches!(&*name, "und" | "mul" | "mis" | "zxx") => None,
        // Library catalogues use ISO 639-2/B.
        3 => Language::from_639_2b(&name).or_else(|| Language::from_639_3(&name)),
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
        assert_eq!(["fre", "dut", "cze", "gre", "rum"].map(language_code), ["fr", "nl", "cs", "el", "ro"].map(Some));
        assert_eq!(["en_US", "gsw", "und", "", "q1"].map(language_code), [Some("en"), Some("gsw"), None, None, None]);
    }
}
