//! Mutates each sample and sends it through the reader, `segment` and every writer. Nothing may panic or hang.
//!
//! A few hundred seeded cases run with the other tests. `make fuzz` goes on for `FUZZ_SECONDS` on each reader.

use std::{
    env, fs, panic,
    time::{Duration, Instant},
};

use dateline_document::{Mention, words};
use dateline_formats::{Format, read_bytes};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use crate::{Files, gzip, issue, options, sample, segmented, tar, template, write_on, zip};

const CASES: u64 = 200;
const PIECES: &str = "< > </ /> \" ' = & &amp; &#0; &#xD800; &shy; <!-- --> <![CDATA[ ]]> <?x?> xmlns:a=\"\" a: - ¬ ⸗ Â \u{ad} \u{feff} \
    \u{308} 𝔄 ß İ \0 \n \n\n \r \t # . .. / \\ % { } [ ] , : null -1 0 1e99 NaN 2147483647 -2147483648 4294967295 \
    18446744073709551615 B- I-loc -DOCSTART- HypPart1 HypPart2 TAGREFS=\"dateline-1\" <Tags/> <Page/> <p> UTF-16 ISO-8859-1";

/// Half the edits replace whole values or lines, so that many cases get past the parser.
fn mutate(bytes: &mut Vec<u8>, rng: &mut StdRng) {
    let pieces: Vec<_> = PIECES.split(' ').collect();
    for _ in 0..rng.random_range(1..=4) {
        let bounds: &[u8] = [&b""[..], b"\"", b"\n", b"\"<>\t :,[]"].choose(rng).unwrap();
        let mut range = || {
            let (at, is_bound) = (rng.random_range(0..=bytes.len()), |byte: &u8| bounds.contains(byte));
            let start = bytes[..at].iter().rposition(is_bound).map_or(at, |bound| bound + 1);
            let end = bytes[at..].iter().position(is_bound).map_or(bytes.len().min(at + 2), |bound| at + bound);
            start..end
        };
        let (target, other) = (range(), range());
        let replacement = match rng.random_range(0..8) {
            0 => Vec::new(),
            1 => vec![rng.random()],
            2 | 3 => bytes[other].to_vec(),
            4 => [&bytes[target.clone()], &bytes[other]].concat(),
            5 => [&bytes[target.clone()], pieces.choose(rng).unwrap().as_bytes()].concat(),
            _ => pieces.choose(rng).unwrap().as_bytes().to_vec(),
        };
        bytes.splice(target, replacement);
    }
}

/// Returns whether any document was read.
fn exercise(bytes: &[u8]) -> bool {
    let documents: Vec<_> = read_bytes("in/1", bytes, &options()).into_iter().flatten().collect();
    documents.iter().for_each(|document| document.validate().unwrap());
    let mut documents = segmented(documents);
    for document in &mut documents {
        let names = words(&document.text).into_iter().step_by(3).map(|word| word.span).collect::<Vec<_>>();
        document.mentions.extend(names.into_iter().map(|span| Mention {
            span,
            kind: "loc".into(),
            ..Mention::default()
        }));
        document.anchor_mentions();
        document.validate().unwrap();
    }
    for format in Format::ALL {
        if let Ok(output) = write_on(template(), format, &documents)
            && matches!(format, Format::Jsonl | Format::Alto)
            && !documents.is_empty()
        {
            let again = read_bytes("out", &output, &options());
            assert!(again.iter().all(Result::is_ok), "{format} output is not read back: {again:?}");
        }
    }
    !documents.is_empty()
}

fn fuzz(name: &str, case: impl Fn(&mut StdRng) -> Vec<u8>) {
    let seconds = env::var("FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let (end, mut cases, mut read) = (Instant::now() + Duration::from_secs(seconds), 0, 0);
    while cases < CASES || Instant::now() < end {
        let bytes = case(&mut StdRng::seed_from_u64(cases));
        read += u64::from(panic::catch_unwind(|| exercise(&bytes)).unwrap_or_else(|_| {
            let path = env::temp_dir().join(format!("dateline-fuzz-{name}-{cases}"));
            fs::write(&path, &bytes).unwrap();
            panic!("case {cases} failed, and is kept as {}", path.display())
        }));
        cases += 1;
    }
    println!("{name}: {cases} cases, of which {read} gave documents");
    assert!(read > cases / 20, "too few cases get past the parser");
}

fn mutated(mut bytes: Vec<u8>, rng: &mut StdRng) -> Vec<u8> {
    mutate(&mut bytes, rng);
    bytes
}

fn fuzz_samples(name: &str, samples: &[String]) {
    fuzz(name, |rng| mutated(samples.choose(rng).unwrap().clone().into_bytes(), rng));
}

#[test]
fn alto() {
    let broken = r#"<String CONTENT="Lon" SUBS_TYPE="HypPart1" SUBS_CONTENT="London"/><HYP CONTENT="-"/></TextLine>
        <TextLine><String CONTENT="don" SUBS_TYPE="HypPart2" SUBS_CONTENT="London" TAGREFS="r"/></TextLine>"#;
    let head = "<Tags>\n<RoleTag ID=\"r\"/>\n</Tags>\n<ReadingOrder><ElementRef REF=\"B2\"/></ReadingOrder>\n<Layout>";
    let richer =
        sample("page-2.xml").replace("</TextLine>", broken).replace("<Layout>", head).replace("ns-v3", "ns-v2");
    fuzz_samples("alto", &[sample("page-1.xml"), richer]);
}

#[test]
fn page() {
    fuzz_samples("page", &[sample("page.xml")]);
}

#[test]
fn hocr() {
    fuzz_samples("hocr", &[sample("page.hocr")]);
}

#[test]
fn abbyy() {
    fuzz_samples("abbyy", &[sample("abbyy.xml")]);
}

#[test]
fn impresso() {
    fuzz_samples("impresso", &[sample("impresso.jsonl")]);
}

#[test]
fn jsonl() {
    let [page, table] = ["page.hocr", "table.tsv"].map(|name| crate::records(&crate::read(sample(name))));
    fuzz_samples("jsonl", &[sample("records.jsonl"), page, table]);
}

#[test]
fn hipe() {
    fuzz_samples("hipe", &[sample("table.tsv")]);
}

#[test]
fn conll() {
    fuzz_samples("conll", &[sample("table.conll")]);
}

#[test]
fn text() {
    fuzz_samples("text", &[sample("note.txt")]);
}

#[test]
fn mets() {
    let files = issue("a");
    fuzz("mets", |rng| {
        let mut files: Files = files.clone();
        mutate(&mut files[*[0, 2, 2, 2].choose(rng).unwrap()].1, rng);
        tar(&files)
    });
}

#[test]
fn archives() {
    let files = [issue("a"), crate::file("b.txt.gz", gzip(sample("note.txt")))].concat();
    let archives = [zip(&files), tar(&files), gzip(tar(&files))];
    fuzz("archives", |rng| mutated(archives.choose(rng).unwrap().clone(), rng));
}
