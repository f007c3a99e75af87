//! Each output format.

use std::{fs, path::Path};

use dateline_document::{Candidate, Document};
use dateline_formats::{Canvases, Format, Unwritable, Writer};
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};

use crate::{file, issue, mark, on_disk, read, read_all, records, sample, template, write, write_on};

/// Two issues with the same names, in which Zürich and Hamburg are marked. Hamburg runs over both pages.
fn marked_issues(folder: &Path) -> Vec<Document> {
    let mut documents = read_all(&[folder.join("in")]);
    for article in documents.iter_mut().filter(|document| document.id.ends_with("art1")) {
        mark(article, "Zürich", "Q72");
        mark(article, "Hamburg", "Q1055");
    }
    documents
}

fn write_folder(format: Format, folder: &Path, documents: &[Document]) -> std::io::Result<()> {
    let mut writer = Writer::to_folder(format, folder.to_owned(), &[])?.with_canvases(Some(template()));
    documents.iter().try_for_each(|document| writer.write(document))?;
    writer.finish()
}

fn marked_page(content: impl AsRef<[u8]>) -> Vec<Document> {
    let mut page = read(content);
    mark(&mut page[0], "Zürich", "Q72");
    page
}

fn targets(page: &[u8]) -> Vec<Value> {
    serde_json::from_slice::<Value>(page).unwrap()["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["target"].clone())
        .collect()
}

#[test]
fn tables_are_written_back_row_for_row() {
    for (name, format) in [("table.tsv", Format::Hipe), ("table.conll", Format::Conll)] {
        let through_jsonl = read(records(&read(sample(name))));

        assert_eq!(write(format, &through_jsonl), sample(name));
    }
}

#[test]
fn any_text_becomes_a_table_with_ranked_links() {
    let mut note = read("To New York.");
    mark(&mut note[0], "New York", "Q60");
    note[0].mentions[0].candidates =
        ["Q60", "NIL"].map(|id| Candidate { id: id.into(), ..Candidate::default() }).into();

    assert_eq!(write(Format::Conll, &note), "-DOCSTART- O\n\nTo O\nNew B-loc\nYork I-loc\n. O\n\n");
    assert!(write(Format::Hipe, &note).ends_with(
        "York\tI-loc\tO\tO\tO\tO\tO\tQ60|NIL\t_\tNoSpaceAfter\n.\tO\tO\tO\tO\tO\tO\t_\t_\tEndOfSentence\n\n"
    ));
}

#[test]
fn alto_gains_tags_and_nothing_else() {
    let original = sample("page-1.xml");
    let tag = r#"<NamedEntityTag ID="dateline-1" TYPE="loc" LABEL="Zürich" DESCRIPTION="Zürich" URI="http://www.wikidata.org/entity/Q72"/>"#;

    let tagged = write(Format::Alto, &marked_page(&original));

    let expected = original
        .replace("<Layout>", &format!("<Tags>\n    {tag}\n  </Tags>\n  <Layout>"))
        .replace(r#"CONTENT="Zürich""#, r#"CONTENT="Zürich" TAGREFS="dateline-1""#);
    assert_eq!(tagged, expected);
    assert_eq!(write(Format::Alto, &marked_page(&tagged)), tagged);
}

#[test]
fn old_alto_is_raised_and_keeps_its_encoding_and_its_own_tags() {
    let old = b"<?xml version='1.0' encoding='ISO-8859-1'?><alto><Tags><RoleTag ID='r'/></Tags><Layout><Page>\
        <String TAGREFS='r' CONTENT='Z\xfcrich' /></Page></Layout></alto>";

    let tagged = write_on(template(), Format::Alto, &marked_page(old)).unwrap();

    let expected = b"<?xml version='1.0' encoding='ISO-8859-1'?><alto xmlns=\"http://www.loc.gov/standards/alto/ns-v2#\">\
        <Tags><RoleTag ID='r'/><NamedEntityTag ID=\"dateline-1\" TYPE=\"loc\" LABEL=\"Z&#252;rich\" DESCRIPTION=\"Z&#252;rich\" \
        URI=\"http://www.wikidata.org/entity/Q72\"/></Tags><Layout><Page>\
        <String TAGREFS=\"r dateline-1\" CONTENT='Z\xfcrich' /></Page></Layout></alto>";
    assert_eq!(tagged.escape_ascii().to_string(), expected.escape_ascii().to_string());
}

#[test]
fn issues_with_the_same_names_get_distinct_page_files() {
    let folder = on_disk(&[issue("in/a"), issue("in/b")].concat());
    let (documents, out) = (marked_issues(folder.path()), folder.path().join("out"));

    [Format::Alto, Format::Iiif].into_iter().for_each(|format| write_folder(format, &out, &documents).unwrap());

    for issue in ["in/a/alto", "in/b/alto"] {
        let content = |name: &str| fs::read_to_string(out.join(issue).join(name)).unwrap();
        assert_eq!(["1.xml", "2.xml"].map(|name| content(name).matches("TAGREFS").count()), [2, 1]);
        assert_eq!(
            targets(content("2.xml.p2.json").as_bytes()),
            [format!("https://example.org/{issue}/2#xywh=0,0,180,60")]
        );
        assert_eq!(targets(content("1.xml.p1.json").as_bytes()).len(), 2);
    }
}

#[test]
fn a_page_file_lies_inside_the_folder_and_never_among_the_inputs() {
    let folder = on_disk(&file("in/1.xml", sample("page-1.xml")));
    let mut page = read_all(&[folder.path().join("in")]);

    let mut writer = Writer::to_folder(Format::Alto, folder.path().into(), &[folder.path().join("in")]).unwrap();
    assert!(writer.write(&page[0]).unwrap_err().to_string().contains("would lie among the inputs"));

    page[0].source.as_mut().unwrap().pages[0].file = Some("/../x".into());
    write_folder(Format::Alto, &folder.path().join("out"), &page).unwrap();
    assert!(folder.path().join("out/%/%2E./x").is_file());
}

#[test]
fn a_manifest_gives_the_canvas_and_the_scale() {
    let canvas =
        |id: &str, width, image: &str| json!({"id": id, "width": width, "height": 8000, "items": [{"id": image}]});
    let on = |canvases: Value| {
        let folder = on_disk(
            &[file("in/page-1.xml", sample("page-1.xml")), file("manifest", json!({"items": canvases}).to_string())]
                .concat(),
        );
        let mut page = read_all(&[folder.path().join("in")]);
        mark(&mut page[0], "Zürich", "Q72");
        write_on(Canvases::from_manifest(&folder.path().join("manifest")).unwrap(), Format::Iiif, &page)
    };

    let by_place = on(json!([canvas("http://x/a", 4000, ""), canvas("http://x/b", 4000, "")]));
    let by_name = on(json!([canvas("http://x/a", 4000, "x/page-10"), canvas("http://x/b", 4000, "x/page-1/full.jpg")]));
    let cropped = on(json!([canvas("http://x/a", 3000, "")]));

    assert_eq!(targets(&by_place.unwrap()), ["http://x/a#xywh=800,800,360,120"]);
    assert_eq!(targets(&by_name.unwrap()), ["http://x/b#xywh=800,800,360,120"]);
    assert!(cropped.unwrap_err().to_string().contains("another shape"));
}

#[test]
fn no_scale_is_guessed_and_no_canvas_serves_two_pages() {
    let folder = on_disk(&[issue("in/a"), issue("in/b")].concat());
    let refusal = |dpi| {
        let canvases = Canvases::from_template("http://x/{page}", dpi).unwrap();
        write_on(canvases, Format::Iiif, &marked_issues(folder.path())).unwrap_err()
    };

    assert!(Unwritable::is(&refusal(None)) && refusal(None).to_string().contains("not in pixels"));
    assert!(refusal(Some(300.0)).to_string().contains("http://x/1 is already the canvas of in/a/alto/1.xml.p1"));
}

#[test]
fn a_formula_or_markup_stays_text() {
    let words = r#"<String CONTENT="=SUM(A1);@x" HPOS="0" VPOS="0" WIDTH="9" HEIGHT="9"/><String CONTENT="&lt;script>&quot;" HPOS="9" VPOS="0" WIDTH="9" HEIGHT="9"/>"#;
    let mut page = read(sample("page-2.xml").replacen("</TextLine>", &format!("{words}</TextLine>"), 1));
    mark(&mut page[0], "=SUM(A1);@x", "+1");
    mark(&mut page[0], "<script>\"", "Q1");
    page[0].source.as_mut().unwrap().pages[0].file = Some("a/b".into());

    assert_eq!(
        Vec::from_iter(write(Format::Csv, &page).split("\r\n").skip(1)),
        [
            "in,,,,,11,22,'=SUM(A1);'@x,loc,,0.5000,'+1,'=SUM(A1);'@x,0.2500,,1,0,0,9,9,p1 0 0 9 9,mm10",
            r#"in,,,,,23,32,"<script>""",loc,,0.5000,Q1,"<script>""",0.2500,http://www.wikidata.org/entity/Q1,1,9,0,9,9,p1 9 0 9 9,mm10"#,
            "",
        ]
    );
    assert!(write(Format::Alto, &page).contains(r#"LABEL="&lt;script&gt;&quot;""#));
    assert!(!write(Format::Html, &page).contains("<script>"));
    let annotations: Value = serde_json::from_str(&write(Format::Iiif, &page)).unwrap();
    let body = &annotations["items"][1]["body"][1];
    assert_eq!([&body["format"], &body["value"]], ["text/plain", "<script>\""]);
}

#[test]
fn impresso_gets_only_the_types_and_ids_that_it_knows() {
    let mut note = read("Zürich, Hope");
    mark(&mut note[0], "Zürich", "Q72");
    mark(&mut note[0], "Hope", "own-7");
    note[0].mentions[1].kind = "ship".into();

    let record: Value = serde_json::from_str(&write(Format::Impresso, &note)).unwrap();

    let place = json!({"id": "in:0:6:loc:dateline", "type": "loc", "surface": "Zürich", "lOffset": 0, "rOffset": 6,
        "confidence_ner": 0.5, "wkd_id": "Q72", "confidence_nel": 0.25});
    let ship = json!({"id": "in:8:12:unk:dateline", "type": "unk", "surface": "Hope", "lOffset": 8, "rOffset": 12, "confidence_ner": 0.5});
    assert_eq!(record["nes"], json!([place, ship]));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_mention_survives_every_format_that_is_also_read(before in "[a-z𝔄ü#\"\t\n ,.-]{0,30}", name in "[A-Z][a-zé]{1,8}") {
        let mut note = crate::segmented(vec![Document::from_text("n", format!("{before} . {name} ."))]);
        mark(&mut note[0], &name, "Q1");

        for format in [Format::Jsonl, Format::Hipe, Format::Conll] {
            let again = read(write(format, &note));
            prop_assert_eq!(Vec::from_iter(again[0].mentions.iter().map(|mention| &mention.surface)), [&name]);
        }
    }
}
