//! Inputs that other tools have got wrong, through the whole pipeline.

use dateline::Document;

use crate::{annotate, names};

/// An ALTO page of two lines. Each word is `CONTENT` or `CONTENT|SUBS_TYPE|SUBS_CONTENT`.
fn alto(lines: [&str; 2]) -> String {
    let line = |(row, line): (usize, &str)| {
        let word = |(column, word): (usize, &str)| {
            let attributes = ["CONTENT", "SUBS_TYPE", "SUBS_CONTENT"].iter().zip(word.split('|'));
            let attributes: String = attributes.map(|(name, value)| format!(r#" {name}="{value}""#)).collect();
            let hyphen = if word.contains("HypPart1") { r#"<HYP CONTENT="-"/>"# } else { "" };
            format!(
                r#"<String HPOS="{}" VPOS="{}" WIDTH="90" HEIGHT="30"{attributes}/>{hyphen}"#,
                column * 100,
                row * 40
            )
        };
        format!("<TextLine>{}</TextLine>", Vec::from_iter(line.split(' ').enumerate().map(word)).join("<SP/>"))
    };
    format!(
        r#"<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#"><Layout><Page WIDTH="900" HEIGHT="90"><PrintSpace>
        <TextBlock>{}</TextBlock></PrintSpace></Page></Layout></alto>"#,
        String::from_iter(lines.into_iter().enumerate().map(line))
    )
}

fn corners(document: &Document) -> Vec<(i64, i64)> {
    let boxes = document.mentions.iter().flat_map(|mention| &mention.boxes);
    boxes.map(|place| (place.rect.x.into(), place.rect.y.into())).collect()
}

#[test]
fn a_name_broken_over_two_lines_is_one_mention_with_two_boxes() {
    let document = annotate(&alto(["The mail arrived in Lon|HypPart1|London", "don|HypPart2|London at a late hour."]));

    assert_eq!(document.text.matches("London").count(), 1);
    assert_eq!(names(&document), [("London", "loc")]);
    assert_eq!(corners(&document), [(400, 0), (0, 40)]);
}

#[test]
fn a_comma_after_a_broken_name_stays_outside_the_mention() {
    let document =
        annotate(&alto(["Das Schiff kam aus Ham|HypPart1|Hamburg,", "burg,|HypPart2|Hamburg, wie man hört."]));

    assert!(document.text.contains("aus Hamburg,"), "{}", document.text);
    assert_eq!(names(&document), [("Hamburg", "loc")]);
}

#[test]
fn a_line_end_hyphen_goes_and_a_real_one_stays() {
    let document = annotate("Le préfet s'est rendu à Mar-\nseille et à Saint-\nDenis pour les fêtes.");

    assert_eq!(names(&document), [("Marseille", "loc"), ("Saint-Denis", "loc")]);
}

#[test]
fn a_name_after_700_words_without_a_full_stop_is_found() {
    let document = annotate(&("and the price of corn rose again ".repeat(100) + "at Liverpool"));

    assert_eq!(names(&document), [("Liverpool", "loc")]);
}

#[test]
fn a_name_of_several_subwords_is_one_mention() {
    assert_eq!(names(&annotate("Mr. Gladstone spoke")), [("Mr. Gladstone", "pers")]);
}

#[test]
fn offsets_count_code_points() {
    for (text, start) in [("Zürich und Genf", 11), ("𝔄 Zürich und Genf", 13), ("Zu\u{308}rich und Genf", 12)] {
        let document = annotate(text);

        let last = document.mentions.last().unwrap();
        assert_eq!((last.surface.as_str(), last.span), ("Genf", dateline::document::Span::new(start, start + 4)));
        assert_eq!(String::from_iter(document.text.chars().skip(start)), "Genf");
        document.validate().unwrap();
    }
}
