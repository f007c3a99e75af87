use std::io::Write;

use dateline_kb::{BuildOptions, Builder, Entity, Kind};
use flate2::{Compression, write::GzEncoder};
use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use serde_json::json;

use crate::{Site, ids};

const TABLE: &str = "id\tkind\tnames\tborn\tlat\tlon\tpopulation\n\
                     Q71\tplace\tde:Genf|fr:Genève\t\t46.25\t6.5\t203000\n\
                     Q1048\tperson\tJulius Caesar\t-100\t\t\t\n";

#[test]
fn a_row_becomes_an_entity() {
    let kb = Site::new().build_table(TABLE).unwrap();

    assert_eq!(
        json!(kb.entity("Q71").unwrap()),
        json!({"id": "Q71", "kind": "place", "subkind": "", "names": "de:Genf|fr:Genève", "born": null, "died": null,
               "position": [46.25, 6.5], "country": "", "population": 203000, "sitelinks": null, "description": "",
               "links": 0, "sighted": null})
    );
    assert_eq!(kb.entity("Q1048").unwrap().map(|it| (it.kind, it.born)), Some((Some(Kind::Person), Some(-100))));
    assert_eq!([ids(&kb, "GENEVE"), ids(&kb, "Caesar"), ids(&kb, "Basel")], [vec!["Q71"], vec!["Q1048"], vec![]]);
}

#[test]
fn a_table_as_people_save_it_gives_the_same_bytes() {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(TABLE.as_bytes()).unwrap();
    let utf16 = [0xfeff].into_iter().chain(TABLE.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}{}", TABLE.replace('\n', "\r\n")),
        TABLE.replace('\n', "\r"),
        TABLE.replace('\t', ","),
        TABLE.replace('\t', ";").replace('.', ",").replace("203000", "203.000"),
        format!("Our authority file\n\n{}", TABLE.replace('\n', "\n\t\t\n")),
        TABLE.replace("id\tkind\tnames", " ID\tKind \t\"Name\"").replace("place", "Place"),
        TABLE.replace("Q71", "http://www.wikidata.org/entity/Q71").replace("-100", "100 BC"),
        TABLE.repeat(2),
    ];
    let clean = Site::new().build_table(TABLE).unwrap();

    for saved in texts.map(String::into_bytes).into_iter().chain([gzip.finish().unwrap(), utf16]) {
        assert_eq!(Site::new().build_table(&saved).unwrap().id(), clean.id(), "{}", saved.escape_ascii());
    }
}

#[test]
fn a_bad_table_is_refused_with_its_line_and_cause() {
    let cases: [(&[u8], &str); 7] = [
        (b"", "table.tsv, line 1: there is no header with the columns `id` and `names`"),
        (b"id\tnames\n", "the sources hold no entity"),
        (b"id\tnames\nQ1\tBern\nQ2\t\n", "table.tsv, line 3: the row has no name"),
        (b"id\tnames\nNIL\tBern\n", "table.tsv, line 2: `NIL` cannot be an id"),
        (b"id\tnames\nQ1\tZ\xfcrich\n", "table.tsv, line 2: the text is not UTF-8"),
        (b"id,names\nQ1,Meier, Hans\n", "table.tsv, line 2: the row has 3 cells, and the header 2"),
        (b"id\tnames\tborn\nQ1\tMeier\t3/4/50\n", "table.tsv, line 2: `3/4/50` cannot be read as `born`"),
    ];
    let site = Site::new();

    assert_eq!(cases.map(|(table, _)| site.cause(site.build_table(table))), cases.map(|(_, cause)| cause));
}

#[test]
fn an_archive_may_use_its_own_ids() {
    let kb = Site::new().build_table("id,names\ngnd:1187,\"Keller, Gottfried\"\n").unwrap();

    assert_eq!((ids(&kb, "Gottfried Keller"), kb.info().wikidata), (vec!["gnd:1187"], false));
}

#[test]
fn a_merged_id_leads_to_the_survivor_which_gains_its_names() {
    let table = "id\tnames\tformer_ids\nQ9\tLuzern\tQ500\nQ500\tLucerne\tQ600\n";
    let kb = Site::new().build_table(table).unwrap();

    assert_eq!(["Q9", "Q500", "Q600"].map(|id| kb.entity(id).unwrap().unwrap().id), ["Q9"; 3]);
    assert_eq!((ids(&kb, "Lucerne"), kb.entity("Q9").unwrap().unwrap().names.label(None)), (vec!["Q9"], "Luzern"));
}

proptest! {
    #![proptest_config(Config { cases: 8, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_entity_is_found_by_each_of_its_names(
        rows in prop::collection::vec((1..40_u32, "[A-Zä][a-zéſ]{1,6}( [A-Z][a-z]{3})?"), 1..120),
    ) {
        let table: String = rows.iter().map(|(number, name)| format!("Q{number}\t{name}\n")).collect();
        let kb = Site::new().build_table(format!("id\tnames\n{table}")).unwrap();

        for (number, name) in &rows {
            let id = format!("Q{number}");
            prop_assert!(ids(&kb, name).contains(&&*id));
        }
    }
}

#[test]
fn sorting_on_disk_gives_the_same_bytes_as_sorting_in_memory() {
    // The sorter holds 10 MiB at the least, and these take 24.
    let build = |sort_memory| {
        let mut builder = Builder::new(BuildOptions { sort_memory, embedder: None, ..BuildOptions::default() });
        for row in 0..3000 {
            let description = format!("{row:08}").repeat(1000);
            let mut entity = Entity { id: format!("Q{}", 1 + row * 7 % 500), description, ..Entity::default() };
            entity.names.push("de", &format!("Dorf {row}"));
            builder.add_entity(entity).unwrap();
        }
        builder.write(&Site::new().folder()).unwrap()
    };

    assert_eq!(build(0).id(), build(1 << 26).id());
}
