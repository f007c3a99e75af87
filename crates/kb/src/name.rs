//! The normalised views of a name. Keys and fingerprints are stored, so a change to them needs a new format number.

use unicode_normalization::UnicodeNormalization;

/// Old and foreign spellings, in the order in which they are tried at each letter.
const SPELLINGS: [(&str, &str); 19] = [
    ("sankt", "st"),
    ("sanct", "st"),
    ("saint", "st"),
    ("ae", "a"),
    ("oe", "o"),
    ("ue", "u"),
    ("ie", "i"),
    ("ye", "i"),
    ("th", "t"),
    ("dt", "t"),
    ("tz", "z"),
    ("ph", "f"),
    ("ch", "ch"),
    ("ce", "ze"),
    ("ci", "zi"),
    ("c", "k"),
    ("y", "i"),
    ("j", "i"),
    ("w", "v"),
];

/// Lower-case words without accents or punctuation, parted by single spaces. Long s and ligatures are spelt out.
pub fn normalize(name: &str) -> String {
    let mut normal = String::with_capacity(name.len());
    let push = |c: char| match c {
        'ß' => normal.push_str("ss"),
        'æ' => normal.push_str("ae"),
        'œ' => normal.push_str("oe"),
        'ø' => normal.push('o'),
        'ł' => normal.push('l'),
        'ı' => normal.push('i'),
        'ꝛ' => normal.push('r'),
        '\u{300}'..='\u{36f}' | '\u{ad}' => {}
        _ if c.is_alphanumeric() => normal.push(c),
        _ if normal.is_empty() || normal.ends_with(' ') => {}
        _ => normal.push(' '),
    };
    if name.is_ascii() {
        name.chars().map(|c| c.to_ascii_lowercase()).for_each(push);
    } else {
        name.nfkd().flat_map(char::to_lowercase).for_each(push);
    }
    normal.truncate(normal.trim_end().len());
    normal
}

/// The name's key in the index: its words joined, old spellings made one, and doubled letters single.
pub(crate) fn key(name: &str) -> String {
    let joined = normalize(name).replace(' ', "");
    let mut key = String::with_capacity(joined.len());
    let mut rest = joined.as_str();
    while let Some(first) = rest.chars().next() {
        let letter = &rest[..first.len_utf8()];
        let rule = SPELLINGS.iter().find(|(old, _)| old.as_bytes()[0] == rest.as_bytes()[0] && rest.starts_with(old));
        let (old, new) = rule.copied().unwrap_or((letter, letter));
        for c in new.chars() {
            // Repeated digits, and the `I` of a regnal number, tell names apart.
            if !key.ends_with(c) || c.is_numeric() || old == "i" {
                key.push(c);
            }
        }
        rest = &rest[old.len()..];
    }
    key
}

/// Equal for names that differ only in case, spaces, punctuation and the encoding of their letters.
pub(crate) fn fingerprint(name: &str) -> u16 {
    const SEED: u32 = 0x811c_9dc5;
    let mix =
        |hash: u32, c: char| if c.is_alphanumeric() { (hash ^ u32::from(c)).wrapping_mul(0x0100_0193) } else { hash };
    let hash = if name.is_ascii() {
        name.chars().map(|c| c.to_ascii_lowercase()).fold(SEED, mix)
    } else {
        name.nfkc().flat_map(char::to_lowercase).fold(SEED, mix)
    };
    (hash >> 16 ^ hash) as u16
}

/// The last word of a person's name of several words, unless it is a number or an abbreviation.
pub fn surname(name: &str) -> Option<&str> {
    let (_, last) = name.trim().rsplit_once(char::is_whitespace)?;
    let last = last.trim_matches(|c: char| c.is_ascii_punctuation());
    let is_number = last.chars().all(|c| "IVXL".contains(c)) || last.starts_with(|c: char| c.is_numeric());
    (last.chars().count() > 2 && !is_number).then_some(last)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn print_and_old_spellings_share_a_key() {
        let pairs = [
            ("Preuſsen", "Preußen"),
            ("Zu\u{308}rich", "ZUERICH"),
            ("Muͤnchen", "München"),
            ("Schaﬀhausen", "Schaff¬ hausen"),
            ("Cöln", "Köln"),
            ("Bayern", "Baiern"),
            ("Thorn", "Torn"),
            ("St. Gallen", "Sankt-Gallen"),
            ("New-York", "Newyork"),
        ];

        assert_eq!(pairs.map(|(old, _)| key(old)), pairs.map(|(_, new)| key(new)));
    }

    #[test]
    fn regnal_numbers_keep_keys_apart() {
        assert_eq!(["Otto I", "Otto II", "Otto 11"].map(key), ["otoi", "otoii", "oto11"]);
    }

    #[test]
    fn a_fingerprint_sees_accents_but_not_case_or_encoding() {
        let same = ["ZÜ-RICH", "Zu\u{308}rich", "Zurich"].map(|name| fingerprint(name) == fingerprint("Zürich"));

        assert_eq!(same, [true, true, false]);
    }

    #[test]
    fn a_number_is_no_surname() {
        let surnames = ["Otto von Bismarck", "Louis XVIII.", "Voltaire", "John Smith Jr."].map(surname);

        assert_eq!(surnames, [Some("Bismarck"), None, None, None]);
    }
}
