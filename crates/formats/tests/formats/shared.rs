//! Real files from libraries, and the formats' own schemas. Needs `xmllint` too.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use dateline_document::{Document, Link, Linking, Mention, words};
use dateline_formats::{Canvases, Format, read_text};
use serde_json::Value;

use crate::{file, on_disk, read, read_all, records, resaved, write, write_on};

fn data(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data").join(path)
}

fn example() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/gazette.alto.xml")
}

fn json(path: &str) -> Value {
    serde_json::from_slice(&fs::read(data(path)).unwrap()).unwrap()
}

fn facts() -> impl Iterator<Item = (PathBuf, Value)> {
    let files = json("ocr/facts.json")["files"].as_object().unwrap().clone();
    files.into_iter().map(|(name, facts)| (data("ocr").join(name), facts))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn tokens(document: &Document) -> usize {
    document.source.as_ref().map_or(0, |source| source.tokens.0.len())
}

/// Every capitalised word is a place, and every other one has a link.
fn marked(path: &Path) -> Vec<Document> {
    let mut documents = read_all(&[path.to_owned()]);
    for document in &mut documents {
        let names = words(&document.text).into_iter().filter(|word| word.text.starts_with(char::is_uppercase));
        let link = Linking::Linked(Link { id: "Q71".into(), label: "Genève & <œ>".into(), confidence: 0.5 });
        let mention = |(word, link): (dateline_document::Word, _)| Mention {
            span: word.span,
            kind: "loc".into(),
            link,
            ..Mention::default()
        };
        document.mentions = names.zip([link, Linking::Nil].into_iter().cycle()).map(mention).collect();
        document.anchor_mentions();
    }
    documents
}

#[test]
#[ignore = "needs ../shared"]
fn every_real_file_has_the_words_joins_order_and_articles_of_its_facts() {
    for (path, facts) in facts() {
        let (documents, name) = (read_all(std::slice::from_ref(&path)), path.display());
        let text = Vec::from_iter(documents.iter().flat_map(|document| document.text.split_whitespace())).join(" ");

        let words = match facts["format"].as_str() {
            Some("text") => crate::outcomes(fs::read(&path).unwrap())[0].split_whitespace().count(),
            _ => documents.iter().map(tokens).sum(),
        };
        let expected =
            facts["word_elements"].as_u64().filter(|&count| count > 0).or(facts["whitespace_tokens"].as_u64());
        assert_eq!(words as u64, expected.unwrap_or(0), "{name}");
        let marked = items(&facts["hyphenated"]).filter(|join| !join["basis"].as_str().unwrap().contains("no hyphen"));
        let real = items(&facts["producer_fused_a_real_hyphen"]).map(|join| &join["right"]);
        for word in marked.map(|join| &join["joined"]).chain(real) {
            assert!(text.contains(word.as_str().unwrap()), "{name}: {word}");
        }
        let places = Vec::from_iter(items(&facts["phrases"]).map(|phrase| text.find(phrase.as_str().unwrap())));
        assert!(places.is_sorted() && !places.contains(&None), "{name}: {places:?}");

        let articles = documents
            .iter()
            .filter(|document| document.issue_id.is_some() && document.genre.as_deref() != Some("page"));
        let found = Vec::from_iter(articles.map(|it| (it.id.rsplit('#').next(), Some(tokens(it) as u64))));
        assert_eq!(
            found,
            Vec::from_iter(items(&facts["articles"]).map(|it| (it["id"].as_str(), it["word_elements"].as_u64())))
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn real_issues_give_their_articles_a_newspaper_a_date_and_a_language() {
    for (issue, date, language) in [("bl_0002647_1824", "1824-02-17", "en"), ("bnl_luxzeit_1858", "1858-12-07", "de")] {
        let documents = read_all(&[data("ocr/mets").join(issue)]);

        assert!(documents.iter().all(|it| it.newspaper.is_some() && it.date == date.parse().ok()), "{issue}");
        assert!(documents.iter().any(|it| it.headline.is_some() && it.language.as_deref() == Some(language)));
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_real_file_gives_the_same_records_however_it_was_saved() {
    for (path, _) in
        facts().filter(|(path, facts)| facts["format"] != "mets" && !path.ends_with("europeana_latin1_de.xml"))
    {
        let text = read_text(&path).unwrap();
        let clean = records(&read(&text));
        for (how, content) in resaved(&text) {
            assert!(records(&read(content)) == clean, "{} with {how}", path.display());
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_hipe_table_is_written_back_row_for_row() {
    for path in fs::read_dir(data("hipe")).unwrap().map(|entry| entry.unwrap().path()) {
        let first_cells =
            |table: &str| Vec::from_iter(table.lines().map(|row| row.split('\t').next().unwrap().to_owned()));

        let written = write(Format::Hipe, &read_all(std::slice::from_ref(&path)));

        assert!(first_cells(&written) == first_cells(&read_text(&path).unwrap()), "{}", path.display());
    }
}

/// What `xmllint` finds wrong with a file under the ALTO schema of this version, without the places.
fn violations(content: &[u8], version: &str) -> Vec<String> {
    let schema = fs::read_to_string(data(&format!("schemas/alto/alto-{version}.xsd"))).unwrap();
    let xlink = data("schemas/xlink/xlink.xsd").display().to_string();
    let schema = schema.replace("http://www.loc.gov/standards/xlink/xlink.xsd", &xlink);
    let folder = on_disk(&[file("alto.xsd", schema), file("page.xml", content)].concat());
    let mut command = Command::new("xmllint");
    let output = command.args(["--nonet", "--noout", "--schema", "alto.xsd", "page.xml"]).current_dir(&folder).output();
    let report = String::from_utf8(output.expect("xmllint is in Debian's libxml2-utils").stderr).unwrap();
    assert!(report.contains("page.xml validates") || report.contains("page.xml fails to validate"), "{report}");
    report.lines().filter_map(|line| Some(line.split_once("error : ")?.1.to_owned())).collect()
}

#[test]
#[ignore = "needs ../shared"]
fn tagged_alto_is_as_valid_as_its_source() {
    let mut invalid = Vec::new();
    for path in facts().filter(|(_, facts)| facts["format"] == "alto").map(|(path, _)| path).chain([example()]) {
        let mut page = marked(&path);
        let tagged = write_on(crate::template(), Format::Alto, &page).unwrap();
        page[0].mentions.clear();
        let untagged = write_on(crate::template(), Format::Alto, &page).unwrap();
        let head = String::from_utf8_lossy(&tagged[..1000]);
        let version =
            ["2-1", "3-1", "4-4"].into_iter().find(|it| head.contains(&format!("ns-v{}#", &it[..1]))).unwrap();

        let found = violations(&tagged, version);

        assert!(found == violations(&untagged, version), "{}: {:?}", path.display(), found.first());
        assert_eq!(read(&tagged)[0].text, page[0].text);
        invalid.extend(found.first().map(|_| path.file_name().unwrap().to_owned()));
    }
    // As delivered, one has a block outside its print space, and the other an attribute that ALTO lacks.
    assert_eq!(invalid, ["dk_adressecontoir_1795.xml", "europeana_latin1_de.xml"]);
}

fn validate(schema: &Path, instances: impl Iterator<Item = Value>) {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.enable_format_assertions();
    let index = compiler.compile(schema.to_str().unwrap(), &mut schemas).unwrap();
    instances.for_each(|instance| schemas.validate(&instance, index).unwrap_or_else(|error| panic!("{error:#}")));
}

#[test]
#[ignore = "needs ../shared"]
fn iiif_and_impresso_output_is_valid() {
    let manifest =
        fs::read_to_string(data("schemas/iiif/examples/0068-newspaper_newspaper_issue_1-manifest.json")).unwrap();
    let manifest =
        manifest.replace("{{ id.path }}", "https://example.org").replace("{{ id.url }}", "https://example.org/m");
    let folder = on_disk(&file("manifest.json", manifest));
    let canvases = Canvases::from_manifest(&folder.path().join("manifest.json")).unwrap();
    let (page, issue) =
        (marked(&data("ocr/alto/europeana_berliner_tageblatt_1925.xml")), marked(&data("ocr/mets/bnl_luxzeit_1858")));

    let on_manifest = String::from_utf8(write_on(canvases, Format::Iiif, &page).unwrap()).unwrap();

    assert!(on_manifest.contains("https://example.org/canvas/p1#xywh=0,386,41,43"));
    let parsed = |text: &str| serde_json::from_str(text).unwrap();
    let pages = [on_manifest, write(Format::Iiif, &issue)];
    validate(&data("schemas/iiif/iiif_3_0.json"), pages.iter().map(|text| parsed(text)));
    validate(&data("schemas/impresso/entities.schema.json"), write(Format::Impresso, &issue).lines().map(parsed));
}

#[test]
#[ignore = "needs ../shared"]
fn annotations_meet_every_must_of_the_web_annotation_model() {
    let page = write(Format::Iiif, &marked(&example()));
    let mut annotations = Vec::from_iter(items(&serde_json::from_str::<Value>(&page).unwrap()["items"]).cloned());
    assert!(annotations.iter().any(|annotation| annotation["target"].is_array()));
    // The page's context includes this one.
    annotations.iter_mut().for_each(|annotation| annotation["@context"] = "http://www.w3.org/ns/anno.jsonld".into());
    // The schemas refer to each other as if they lay in one folder.
    let (suite, folder) = (data("schemas/web-annotation"), tempfile::tempdir().unwrap());
    let copy = |path: PathBuf| {
        let copy = folder.path().join(path.file_name().unwrap());
        fs::write(&copy, fs::read(path).unwrap()).unwrap();
        copy
    };
    fs::read_dir(suite.join("definitions")).unwrap().for_each(|entry| drop(copy(entry.unwrap().path())));

    for must in items(&json("schemas/web-annotation/annotations/annotationMusts.test")["assertions"]) {
        validate(&copy(suite.join(must.as_str().unwrap())), annotations.iter().cloned());
    }
}
