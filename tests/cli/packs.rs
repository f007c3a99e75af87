//! `dateline teach` and `dateline adapt`, and their packs in `annotate`.

use std::fs;

use dateline::Document;
use serde_json::json;

use crate::{Desk, Run, names};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const TINY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/crates/neural/tests/data/tiny-bert");
/// Packs for the tiny encoder, which every later release must open.
const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/crates/packs/tests/data");
const SENTENCES: [(&str, &str); 4] = [("Abel", "York"), ("Ada", "Yale"), ("Anna", "Ypres"), ("Ada", "Yarm")];

fn marked() -> String {
    String::from_iter(SENTENCES.map(|(ship, port)| format!("we met [{ship}](ship) in [{port}](street) .\n"))).repeat(3)
}

/// With a tiny encoder as `model`, and a sentence that its examples do not have as `new.txt`.
fn desk() -> Desk {
    let copy =
        |desk: Desk, name: &str| desk.with(&format!("model/{name}"), fs::read(format!("{TINY}/{name}")).unwrap());
    let desk = ["config.json", "tokenizer.json", "model.safetensors"].into_iter().fold(Desk::new(), copy);
    desk.with("marked.txt", marked()).with("new.txt", "we met Anna in York .")
}

/// Runs `teach` or `adapt` briefly on the tiny encoder.
fn train(desk: &Desk, arguments: &str) -> Run {
    let quick = match arguments.starts_with("teach") {
        true => "--set=words=200 --set=background=0 --set=source_steps=10 --set=dropout=0.1",
        false => "--set=swap=0.5",
    };
    let (command, rest) = arguments.split_once(' ').unwrap();
    let common =
        "--model=model --threads=1 --set=steps=50 --set=batch=40 --set=rate=0.01 --set=disguise=0 --set=noise=0";
    desk.run(&Vec::from_iter([command, common, quick, rest].iter().flat_map(|part| part.split(' '))))
}

fn annotate(desk: &Desk, arguments: &str) -> Run {
    desk.run(&Vec::from_iter(
        ["annotate", "--threads=1", "--stages=segment,fewshot,adapt"].into_iter().chain(arguments.split(' ')),
    ))
}

#[track_caller]
fn assert_finds_both(run: Run) -> Run {
    let run = run.succeeded();
    assert_eq!(names(&run.documents()[0]), [("Anna", "ship"), ("York", "street")]);
    run
}

#[test]
fn every_format_of_the_same_examples_gives_the_same_pack() {
    let rows = |(ship, port), row: fn(&str, &str) -> String| {
        [("we", "O"), ("met", "O"), (ship, "B-ship"), ("in", "O"), (port, "B-street"), (".", "O")]
            .map(|(a, b)| row(a, b))
            .concat()
    };
    let conll = SENTENCES.map(|it| rows(it, |word, tag| format!("{word} {tag}\r\n")) + "\r\n").concat().repeat(3);
    let hipe = (0..12).map(|at| {
        format!("# document_id = d{at}\n") + &rows(SENTENCES[at % 4], |word, tag| format!("{word}\t{tag}\t_\n"))
    });
    let task = |(ship, port): (&str, &str)| {
        let label = |start: usize, text: &str, kind: &str| json!({"value": {"start": start, "end": start + text.len(), "text": text, "labels": [kind]}});
        let result = [label(7, ship, "ship"), label(11 + ship.len(), port, "street")];
        json!({"data": {"text": format!("we met {ship} in {port} .")}, "annotations": [{"result": result}]})
    };
    let desk = desk()
        .with("table.conll", conll)
        .with("table.tsv", "TOKEN\tNE-COARSE-LIT\tMISC\n".to_owned() + &String::from_iter(hipe))
        .with("export.json", json!(Vec::from_iter(SENTENCES.repeat(3).into_iter().map(task))).to_string())
        .with(
            "windows.txt",
            format!("\u{feff}{}", marked().replace('\n', "\r\n\r\n").replace("Ada](ship", "Ada](Ship")),
        );

    let packs = ["marked.txt", "table.conll", "table.tsv", "export.json", "windows.txt"].map(|file| {
        train(&desk, &format!("teach {file} -o pack --folds=0 --set=steps=2")).succeeded();
        desk.read("pack/pack.json")
    });

    assert_eq!(packs[1..], [&packs[0]; 4].map(String::clone));
}

#[test]
fn a_pack_finds_its_types_and_teach_reports_and_draws_them() {
    let desk = desk();

    let taught = train(&desk, "teach marked.txt -o pack --picture=types.svg --class=Ship=Q11446 --folds=2").succeeded();
    let first = assert_finds_both(annotate(&desk, "new.txt --types=pack"));

    assert!(
        taught.stdout.contains("all         24      1.000   1.000  1.000\nConfused types: none"),
        "{}",
        taught.stdout
    );
    assert_eq!(desk.read("types.svg").matches("<title>Ada (ship)</title>").count(), 6);
    let classes =
        |document: &Document| Vec::from_iter(document.mentions.iter().map(|it| it.extra.get("classes").cloned()));
    assert_eq!(classes(&first.documents()[0]), [Some(json!(["Q11446"])), None]);
    let desk = desk.with("first.jsonl", &first.stdout);
    assert_eq!(annotate(&desk, "first.jsonl --types=pack").documents()[0].mentions, first.documents()[0].mentions);
}

#[test]
fn the_papers_method_its_ablations_and_a_tuned_branch_all_learn() {
    let desk = desk();
    for method in [
        "--method=paper --source=marked.txt --set=encoder_rate=1e-3",
        "--set=tagger=0 --set=convolution=false --set=prototypes=mean",
        "--set=tagger=0 --set=prototypes=nearest",
        "--set=tagger=0 --set=extractor=false",
        "--set=blocks=1 --set=rank=4",
    ] {
        train(&desk, &format!("teach marked.txt -o pack --folds=0 {method}")).succeeded();

        assert_finds_both(annotate(&desk, "new.txt --types=pack"));
    }
}

#[test]
fn spans_nest_where_the_examples_do() {
    let desk = desk().with("nested.txt", marked().replace("met [", "met [[").replace(" .", "](voyage) ."));

    train(&desk, "teach nested.txt -o pack --folds=0 --set=steps=100").succeeded();

    let documents = annotate(&desk, "new.txt --types=pack").succeeded().documents();
    assert_eq!(names(&documents[0]), [("Anna", "ship"), ("Anna in York", "voyage"), ("York", "street")]);
}

#[test]
fn several_packs_work_at_once_unless_they_teach_one_type() {
    let desk = desk();
    for kind in ["ship", "street"] {
        train(&desk, &format!("teach marked.txt -o {kind} --only={kind} --folds=0")).succeeded();
    }

    assert_finds_both(annotate(&desk, "new.txt --types=ship --types=street"));
    annotate(&desk, "new.txt --types=ship --types=ship").failed_with("both teach `ship`");
}

#[test]
fn a_pack_follows_a_model_that_has_moved_and_is_rebuilt_once_for_one_that_has_changed() {
    let desk = desk();
    train(&desk, "teach marked.txt -o pack --folds=0").succeeded();
    fs::remove_file(desk.path("marked.txt")).unwrap();

    fs::rename(desk.path("model"), desk.path("moved")).unwrap();
    annotate(&desk, "new.txt --types=pack").failed_with("if that has moved, give it to --model");
    assert_finds_both(annotate(&desk, "new.txt --types=pack --model=moved"));

    fs::rename(desk.path("moved"), desk.path("model")).unwrap();
    let changed = desk.read("model/config.json").replace("1e-12", "1e-6");
    let desk = desk.with("model/config.json", changed);
    let notices =
        [(); 2].map(|()| assert_finds_both(annotate(&desk, "new.txt --types=pack")).stderr.contains("is rebuilt"));
    assert_eq!(notices, [true, false]);
}

#[test]
fn a_mistake_is_named_before_training_and_harms_no_file() {
    let desk = desk()
        .with("slip.txt", "we met [Ada](ship) .\nwe met [Anna](ship .\n")
        .with("slip.conll", "we O\nmet O\nAda B-ship\nin O\nYork B_street\n. O\n")
        .with("bare.txt", "we met Ada .\n");

    train(&desk, "teach slip.txt -o pack").failed_with("slip.txt, line 2: the type in `](ship` has no closing");
    train(&desk, "adapt slip.conll -o pack").failed_with("slip.conll, line 5");
    train(&desk, "teach bare.txt -o pack").failed_with("no example marks a mention");
    train(&desk, "teach marked.txt -o pack --only=boat").failed_with("the types are ship, street");
    train(&desk, "teach marked.txt -o pack --set=step=3").failed_with("`step` is not a setting");
    train(&desk, "teach marked.txt -o pack --class=ship=vessel").failed_with("`vessel` is not a class");
    train(&desk, "teach marked.txt -o pack --picture=types.png").failed_with("must end in .html or .svg");
    train(&desk, "teach marked.txt -o model").failed_with("it holds other files");
    train(&desk, "adapt marked.txt -o pack --method=paper").failed_with("give it to --source");
    annotate(&desk, "new.txt --types=model").failed_with("a pack is a folder that");
}

#[test]
fn each_method_adapts_and_needs_no_source_afterwards() {
    for method in ["--method=paper", "--method=plain", "--set=rank=4 --unlabelled=new.txt --dev=marked.txt"] {
        let desk = desk().with("source.txt", marked().replace("ship", "pers"));

        let run = train(&desk, &format!("adapt marked.txt -o pack --source=source.txt {method}")).succeeded();

        assert!(run.stdout.ends_with("1.000   1.000      0.000     1.000\n"), "{method}: {}", run.stdout);
        fs::remove_file(desk.path("source.txt")).unwrap();
        assert_finds_both(annotate(&desk, "new.txt --adapter=pack"));
    }
}

#[test]
fn a_collection_picks_its_adapter_and_the_others_pass_unchanged() {
    let earlier = |stage: &str| json!({"start": 0, "end": 2, "type": "pers", "stage": stage});
    let line = |collection: &str| {
        format!(
            "{}\n",
            json!({"text": "we met Anna in York .", "collection": collection, "mentions": [earlier("recognize")]})
        )
    };
    let desk = desk().with("mixed.jsonl", ["sea", "land", "air"].map(line).concat());
    for kind in ["ship", "street"] {
        train(&desk, &format!("adapt marked.txt -o {kind} --only={kind}")).succeeded();
    }

    let documents = annotate(&desk, "mixed.jsonl --adapter=sea=ship --adapter=land=street").succeeded().documents();

    assert_eq!([names(&documents[0]), names(&documents[1])], [[("Anna", "ship")], [("York", "street")]]);
    assert_eq!(documents[2], annotate(&desk, "mixed.jsonl").documents()[2]);
    annotate(&desk, "mixed.jsonl --adapter=ship --adapter=street")
        .failed_with("two adapters are given for every document");
    annotate(&desk, "mixed.jsonl --types=ship").failed_with("give it to --adapter");
}

#[test]
fn packs_of_the_first_format_still_open() {
    let desk = desk();

    for flag in [format!("--types={STORED}/types"), format!("--adapter={STORED}/adapter")] {
        let run = assert_finds_both(annotate(&desk, &format!("new.txt --model=model {flag}")));

        assert!(!run.stderr.contains("rebuilt"), "{}", run.stderr);
    }
}

#[test]
fn a_long_background_teaches_what_the_examples_alone_get_wrong() {
    let page = "we met .\n\n".repeat(150) + "Anna met Anna .\n\n" + &"we met .\n\n".repeat(150);
    let desk = desk().with("page.txt", page).with("other.txt", "Anna met Anna .");
    let found = |flags: &str| {
        train(&desk, &format!("teach marked.txt -o pack --folds=0 {flags}")).succeeded();
        assert_finds_both(annotate(&desk, "new.txt --types=pack"));
        annotate(&desk, "other.txt --types=pack").succeeded().documents()[0].mentions.len()
    };

    assert_ne!(found("--set=background=0"), 0);
    assert_eq!(found("--set=background=1 --set=steps=150 --background=page.txt"), 0);
}

#[test]
fn the_example_ships_are_found_and_the_built_in_mentions_stay_as_they_were() {
    let (desk, news) = (Desk::new(), format!("{ROOT}/examples/ships/news.txt"));

    let run = desk
        .run(&["teach", &format!("{ROOT}/examples/ships/examples.txt"), "-o", "ships", "--folds=0", "--threads=1"])
        .succeeded();
    let mut taught = desk.run(&["annotate", &news, "--types=ships"]).succeeded().documents().remove(0);

    assert!(!run.stderr.contains("no extractor is shipped"), "the model has changed: run `make priors`");
    let ships: Vec<_> = taught.mentions.extract_if(.., |it| it.kind == "ship").map(|it| it.surface).collect();
    assert_eq!(ships, ["Pennsylvania", "Fortuna", "Ville de Bordeaux", "Northern Star"]);
    assert_eq!(taught.mentions, desk.run(&["annotate", &news]).documents()[0].mentions);
}

#[test]
fn the_example_adapter_labels_a_new_report() {
    let (desk, examples) = (Desk::new(), format!("{ROOT}/examples/auctions"));

    desk.run(&[
        "adapt",
        &format!("{examples}/train.txt"),
        "-o",
        "auctions",
        "--set=steps=30",
        "--set=batch=120",
        "--threads=1",
    ])
    .succeeded();

    let documents =
        desk.run(&["annotate", &format!("{examples}/report.txt"), "--adapter=auctions"]).succeeded().documents();
    let expected = [
        ("The Water Carrier", "picture"),
        ("Velasquez", "painter"),
        ("Mr. Sedgwick", "buyer"),
        ("640 guineas", "price"),
    ];
    assert_eq!(names(&documents[0])[..4], expected);
}
