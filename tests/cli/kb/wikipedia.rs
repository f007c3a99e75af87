//! `kb build` from Wikipedia, and the entity vectors that its text gives.

use dateline_kb::KnowledgeBase;
use dateline_vectors::WordVectors;

use super::{build, entity, named, world};
use crate::Desk;

const FILE: &str = "dewiki-20240301-pages-articles.xml";

/// Pages by title. Their ids count from 1.
fn export(pages: &[(&str, &str)]) -> String {
    let page = |((title, text), id): (&(&str, &str), u32)| {
        let namespace = if title.starts_with("Diskussion:") { 1 } else { 0 };
        let redirect = if text.starts_with('#') { "<redirect title=\"x\" />" } else { "" };
        let text = text.replace('&', "&amp;").replace('<', "&lt;");
        format!(
            "<page><title>{title}</title><ns>{namespace}</ns><id>{id}</id>{redirect}\
             <revision><id>77</id><text xml:space=\"preserve\">{text}</text></revision></page>\n"
        )
    };
    format!("<mediawiki xml:lang=\"de\">\n{}</mediawiki>\n", pages.iter().zip(1..).map(page).collect::<String>())
}

fn desk() -> Desk {
    let pages = [
        (
            "Lindach",
            "'''Lindach''' ist die Heimat von [[Anna Lindach (Malerin)|Lindach]].<ref>[[Lindach AG|Lindach]]</ref>",
        ),
        ("Anna Lindach (Malerin)", "Sie malte in [[lindach]] und in [[Seelindach|Lindach]], nahe [[Lindach]]s Hafen."),
        ("Seelindach", "#WEITERLEITUNG [[Lindach]]"),
        ("Lindacher Hafen", "#WEITERLEITUNG [[Lindach#Hafen]]"),
        (
            "Linde (Begriffsklärung)",
            "* [[Lindach]], bei [[Neudorf]]\n== Siehe auch ==\n* [[Neudorf]]\n{{Begriffsklärung}}",
        ),
        ("Neudorf", "Ein Dorf bei [[Nirgendwo]], gemalt als [[Lindach bei Nacht]]."),
        ("Lindach bei Nacht", "Ein Gemälde."),
        ("Diskussion:Lindach", "[[Lindach]] [[Lindach]]"),
    ];
    world::desk().with(FILE, export(&pages))
}

#[test]
fn links_count_for_the_items_of_their_targets_through_redirects() {
    let kb = build(&desk(), &["--wikidata", "wikidata.json", "--wikipedia", FILE]);

    assert_eq!(named(&kb, "Lindach")[..2], [("Q9001", 2), ("Q9002", 1)]);
    assert_eq!([named(&kb, "Lindachs"), named(&kb, "Seelindach")], [[("Q9001", 1)], [("Q9001", 0)]]);
    assert_eq!((entity(&kb, "Q9002").names.label(Some("de")), kb.info().anchors), ("Anna Lindach", 4));
}

#[test]
fn a_disambiguation_page_names_its_entries_and_is_no_entity() {
    let kb = build(&desk(), &["--wikidata", "wikidata.json", "--wikipedia", FILE]);

    assert_eq!(named(&kb, "Linde"), [("Q9001", 0)]);
    assert_eq!(["Lindacher Hafen", "Nirgendwo", "Lindach bei Nacht"].map(|name| named(&kb, name)), [[]; 3]);
}

#[test]
fn an_article_takes_its_qid_from_page_props_and_else_keeps_its_title() {
    let rows = "INSERT INTO `page_props` VALUES (1,'wikibase_item','Q9001',NULL),(6,'page_image','(6,\\'a',NULL);\n";
    let desk = desk().with("dewiki-20240301-page_props.sql", rows);

    let kb = build(&desk, &["--wikipedia", FILE, "dewiki-20240301-page_props.sql"]);

    assert_eq!([named(&kb, "Seelindach"), named(&kb, "Neudorf")], [[("Q9001", 0)], [("dewiki:Neudorf", 0)]]);
    assert_eq!((kb.info().entities, kb.info().articles_without_qid, kb.info().wikidata), (4, 3, true));
}

/// Which of two entities has the vector nearer to each text.
fn nearer<'a>(kb: &KnowledgeBase, ids: [&'a str; 2], texts: [&str; 2]) -> [&'a str; 2] {
    texts.map(|text| {
        let words = WordVectors::bundled().embed(text).0;
        let [a, b] = ids
            .map(|id| kb.vector(id).unwrap().unwrap().iter().zip(words).map(|(&a, b)| f32::from(a) * b).sum::<f32>());
        assert!((a - b).abs() > 10.0, "{text}: {a} and {b}");
        ids[usize::from(b > a)]
    })
}

#[test]
fn namesakes_are_told_apart_by_their_pages_or_the_contexts_of_links_or_their_descriptions() {
    let (music, war) = ("Oper Konzert Orchester Musik", "Krieg Armee Soldaten Schlacht");
    let queries = ["symphony and piano", "army and war"];
    let links = [format!("{music} [[Weber (A)|Weber]]"), format!("[[Weber (B)|Weber]] {war}")];
    let ids = ["dewiki:Weber_(A)", "dewiki:Weber_(B)"];
    let desk = Desk::new()
        .with("pages.xml", export(&[("Weber (A)", music), ("Weber (B)", war)]))
        .with("links.xml", export(&[("Weber (A)", ""), ("Weber (B)", ""), ("C", &links[0]), ("D", &links[1])]))
        .with("table.csv", format!("id,names,description\n{},Weber,{music}\n{},Weber,{war}\n", ids[0], ids[1]));

    for source in [["--wikipedia", "pages.xml"], ["--wikipedia", "links.xml"], ["--table", "table.csv"]] {
        assert_eq!(nearer(&build(&desk, &source), ids, queries), ids, "{source:?}");
    }
}
