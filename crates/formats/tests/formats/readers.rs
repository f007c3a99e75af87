//! Each format, on a small file of our own.

use dateline_document::{Document, Linking, Rect, Unit};
use dateline_formats::{ReadOptions, read_bytes};

use crate::{first_line, mark, outcomes, read, records, resaved, sample};

fn boxes_of(document: &Document, surface: &str) -> Vec<[i32; 4]> {
    let mut document = document.clone();
    mark(&mut document, surface, "Q1");
    document.mentions[0].boxes.iter().map(|place| place.rect).map(|Rect { x, y, w, h }| [x, y, w, h]).collect()
}

fn alto(lines: &str) -> String {
    format!(
        r#"<alto><Layout><Page><TextBlock HPOS="1" VPOS="2" WIDTH="3" HEIGHT="4">{lines}</TextBlock></Page></Layout></alto>"#
    )
}

#[test]
fn an_alto_word_broken_over_two_lines_is_one_word_with_two_boxes() {
    let page = &read(alto(
        r#"<TextLine><String CONTENT="Lon" SUBS_TYPE="HypPart1" SUBS_CONTENT="London," HPOS="9.6" VPOS="0" WIDTH="5" HEIGHT="5"/>
        <HYP CONTENT="-"/></TextLine>
        <TextLine><String CONTENT="don," SUBS_TYPE="HypPart2" SUBS_CONTENT="London,"/><String CONTENT=" "/></TextLine>"#,
    ))[0];

    assert_eq!(page.text, "London,");
    assert_eq!(boxes_of(page, "London"), [[10, 0, 5, 5], [1, 2, 3, 4]]);
}

#[test]
fn alto_is_read_under_any_prefix_and_in_the_encoding_that_it_declares() {
    let plain = sample("page-1.xml");
    let prefixed = plain.replace('<', "<a:").replace("<a:/", "</a:").replace("<a:?", "<?").replace("xmlns", "xmlns:a");
    let latin1 = encoding_rs::WINDOWS_1252.encode(&plain.replace("UTF-8", "ISO-8859-1")).0.into_owned();

    assert_eq!(read(&plain)[0].source.as_ref().unwrap().pages[0].unit, Some(Unit::Mm10));
    assert_eq!([records(&read(prefixed)), records(&read(latin1))], [records(&read(&plain)), records(&read(&plain))]);
}

#[test]
fn alto_follows_its_reading_order() {
    let order =
        r#"<ReadingOrder><OrderedGroup><ElementRef REF="B3"/><ElementRef REF="B1"/></OrderedGroup></ReadingOrder>"#;

    let page = &read(sample("page-1.xml").replace("<Layout>", &format!("{order}<Layout>")).replace("Ham-", "Hull"))[0];

    assert_eq!(page.text, "news of Zürich and Hull\n\nMasthead\n\nTea from Ceylon");
}

#[test]
fn page_xml_gives_text_from_every_level_in_reading_order() {
    let page = &read(sample("page.xml"))[0];

    assert_eq!(page.text, "Zürich am\n\nAus Wien.\n\nWeizen & Korn\n\n12\n\nGedruckt in Basel");
    assert_eq!(page.language.as_deref(), Some("de"));
    let boxes = ["Wien", "Aus", "Korn"].map(|word| boxes_of(page, word));
    assert_eq!(boxes, [[[70, 100, 80, 30]], [[10, 100, 300, 30]], [[10, 300, 390, 100]]]);
}

#[test]
fn hocr_may_be_loose_html() {
    let page = &read(sample("page.hocr"))[0];

    assert_eq!((page.text.as_str(), page.language.as_deref()), ("À Neuchâtel\n\nLyon et Nîmes", Some("fr")));
    assert_eq!(boxes_of(page, "Neuchâtel"), [[50, 10, 100, 30], [10, 50, 110, 30]]);
}

#[test]
fn finereader_letters_become_words() {
    let page = &read(sample("abbyy.xml"))[0];

    assert_eq!((page.text.as_str(), page.language.as_deref()), ("à Pau et à Nîmes", Some("fr")));
    assert_eq!([boxes_of(page, "Pau"), boxes_of(page, "Nîmes")], [[[50, 10, 60, 30]], [[10, 50, 390, 30]]]);
}

#[test]
fn an_impresso_item_keeps_its_text_and_offsets() {
    let [item, picture] = &read(sample("impresso.jsonl"))[..] else { panic!("there are two items") };

    assert_eq!([&item.id, &item.text, &picture.text], ["HG-1858-12-07-a-i0001", "À Genève hier ", ""]);
    assert_eq!((item.date, item.headline.as_deref()), ("1858-12-07".parse().ok(), Some("Suisse")));
    assert_eq!(boxes_of(item, "Genève"), [[50, 10, 60, 30], [10, 50, 90, 30]]);
    assert_eq!(read(r#"{"id": "a", "ft": "Ge¬ nève"}"#)[0].text, "Ge¬ nève");
}

#[test]
fn a_hipe_table_gives_all_six_layers() {
    let [first, second] = &read(sample("table.tsv"))[..] else { panic!("there are two documents") };

    let (mayor, paris) = (&first.mentions[0], &second.mentions[0]);
    assert_eq!([&first.id, &first.text, &mayor.surface], ["HG-1", "Maire de Genève #", "Maire de Genève"]);
    assert_eq!([&mayor.components[0].kind, &mayor.nested[0].surface], ["comp.function", "Genève"]);
    assert_eq!((&mayor.link, mayor.fine_type.as_deref()), (&Linking::Nil, Some("pers.ind")));
    let metonymy = paris.metonymic.as_ref().unwrap();
    assert_eq!(
        [&paris.link.link().unwrap().id, &metonymy.kind, &metonymy.link.link().unwrap().id],
        ["Q90", "org", "Q142"]
    );
}

#[test]
fn a_table_that_a_spreadsheet_has_spoilt_is_never_read_as_prose() {
    let refusal = "in: the HIPE table's header is not TOKEN and the other names with tabs between them";
    for header in ["TOKEN;NE-COARSE-LIT", "\"TOKEN\"\t\"NE-COARSE-LIT\"", "NE-COARSE-LIT\tTOKEN"] {
        assert_eq!(outcomes(format!("{header}\nBern;B-loc\n")), [refusal]);
    }

    assert_eq!(read("Token\tNe Coarse Lit\nBern\tB-loc\n")[0].mentions[0].surface, "Bern");
    let csv = read_bytes("in.csv", b"id,text\n1,Bern\n", &crate::options()).remove(0);
    assert_eq!(first_line(csv.unwrap_err()), "in.csv: dateline reads no CSV");
}

#[test]
fn type_names_are_made_hipes_unless_the_users_own_are_wanted() {
    let kinds = |own_types| {
        let documents = read_bytes("in", b"Ann B-PER\nMill B-street\n", &ReadOptions { own_types, ..crate::options() });
        Vec::from_iter(documents[0].as_ref().unwrap().mentions.iter().map(|mention| mention.kind.clone()))
    };

    assert_eq!([kinds(false), kinds(true)], [["pers", "loc"], ["PER", "street"]]);
}

#[test]
fn a_malformed_tag_is_an_error_when_tags_are_strict() {
    let options = ReadOptions { strict_tags: true, ..crate::options() };

    let outcome = read_bytes("in", b"The O\nold O\nship O\nHope B_ship\n", &options).remove(0);

    assert_eq!(first_line(outcome.unwrap_err()), "in, line 4: the row `Hope B_ship` has no valid tag");
}

#[test]
fn json_is_read_as_people_write_it() {
    let clean = records(&read(r#"{"id": "7", "date": "1858-12-07", "language": "de", "text": "Genf"}"#));

    for written in [
        "\n{\"ID\": 7, \"Date\": \"7.12.1858\", \"Language\": \"German\", \"Text\": \"Genf\", \"place\": null}\n\n",
        "[\n  {\"id\": \"7\", \"date\": 18581207,\n \"language\": \"de-CH\", \"text\": \"Genf\"}\n]",
        "{\n  \"id\": \"7\", \"date\": \"1858-12-07T00:00:00\", \"language\": \"ger\", \"text\": \"Genf\"\n}",
    ] {
        assert_eq!(records(&read(written)), clean, "{written}");
    }
}

#[test]
fn a_bad_record_is_named_by_its_line_and_the_others_are_read() {
    let lines: [&[u8]; 7] = [
        br#"{"id": "a", "text": "one"}"#,
        br#"{"text": "cut"#,
        br#"{"title": "no text"}"#,
        br#"{"text": "x", "date": "01/02/1858"}"#,
        b"{\"text\": \"Gen\xe8ve\"}",
        br#"{"id": "a", "text": "again"}"#,
        br#"{"text": "last"}"#,
    ];

    assert_eq!(
        outcomes(lines.join(&b'\n')),
        [
            "one",
            "in, line 2: the JSON is not valid at column 13: EOF while parsing a string",
            "in, line 3: missing field `text`",
            "in, line 4: `01/02/1858` may have the day or the month first; write it as 1858-12-07",
            "in, line 5: byte 0xE8 is not valid UTF-8",
            "in, line 6: its id `a` is also that of in, line 1",
            "last",
        ]
    );
}

#[test]
fn a_bad_file_is_named_with_its_cause() {
    let page = sample("page-1.xml");
    let cases: [(&[u8], &str); 6] = [
        (b" \n", "in: the file is empty"),
        (b"%PDF-1.7", "in: the file is binary, not text"),
        (b"<svg><g/></svg>", "in: XML with the root <svg> is not OCR"),
        (
            &page.as_bytes()[..page.find("</Page>").unwrap()],
            "in, line 21: the XML is cut off or malformed: the file ends inside <Page>",
        ),
        (b"<alto>\n<Page ID='\xe9'/></alto>", "in, line 2: byte 0xE9 is not valid UTF-8"),
        (b"<( noise, then prose", "<( noise, then prose"),
    ];

    for (content, expected) in cases {
        assert_eq!(outcomes(content), [expected]);
    }
}

#[test]
fn every_format_gives_the_same_records_however_it_was_saved() {
    let samples = "page-1.xml page.xml page.hocr abbyy.xml impresso.jsonl records.jsonl note.txt table.tsv table.conll";
    for name in samples.split(' ') {
        let clean = records(&read(sample(name)));
        for (how, content) in resaved(&sample(name)) {
            assert_eq!(records(&read(content)), clean, "{name} with {how}");
        }
    }
}

#[test]
fn prose_that_ends_like_a_tag_is_read_whole() {
    for text in ["Er fuhr mit der S-Bahn.", "Send Mr. Brown an e-mail\nor take the S-Bahn"] {
        assert_eq!(read(text)[0].text, text);
    }
}

#[test]
fn an_exports_source_column_is_passed_on() {
    assert_eq!(read(r#"{"text":"In Paris.","source":"Le Temps"}"#)[0].extra["input_source"], "Le Temps");
}

#[test]
fn a_record_whose_mentions_cover_it_many_times_over_is_refused() {
    let mentions = [r#"{"start":0,"end":2000,"type":"loc"}"#; 17].join(",");

    let refusal = &outcomes(format!(r#"{{"text":"{}","mentions":[{mentions}]}}"#, "a ".repeat(1000)))[0];

    assert!(refusal.contains("more than 16 times over"), "{refusal}");
}
