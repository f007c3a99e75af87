//! Bombs, and input past the limits.

use dateline_formats::limits;

use crate::{file, gzip, on_disk, outcomes, tar, zip};

const TOO_DENSE: &str = "it unpacks to more than the limit of 200 times its size";

/// Gzip members may follow each other, so a bomb is cheap to make.
fn bomb(start: &[u8], filler: u8) -> Vec<u8> {
    [gzip(start), gzip(vec![filler; 1 << 20]).repeat(1024)].concat()
}

#[test]
fn declared_entities_are_never_expanded() {
    let folder = on_disk(&file("private.txt", "private"));
    let nested = String::from_iter(
        (1..10).map(|level| format!("<!ENTITY e{level} '{}'>", format!("&e{};", level - 1).repeat(10))),
    );
    let external = format!("<!ENTITY e9 SYSTEM 'file://{}/private.txt'>", folder.path().display());

    for declarations in [format!("<!ENTITY e0 'ha'>{nested}"), external] {
        for root in ["alto", "mets", "PcGts"] {
            let found = outcomes(format!("<!DOCTYPE {root} [{declarations}]><{root}>&e9;</{root}>"));
            assert_eq!(found, ["in, line 1: the file declares entities of its own, which dateline never expands"]);
        }
    }
}

#[test]
fn deep_nesting_is_refused() {
    let xml = format!("<alto>{}", "<a>".repeat(100_000));
    let json = format!(r#"{{"text": "a", "x": {}"#, "[".repeat(100_000));
    let packed = (0..=limits::WRAPPINGS).fold(b"text".to_vec(), |content, _| gzip(content));

    assert_eq!(outcomes(xml), ["in, line 1: the XML has more than the limit of 128 levels of nesting"]);
    assert!(outcomes(json)[0].ends_with("recursion limit exceeded"));
    assert_eq!(outcomes(packed), ["in: it is packed more than the limit of 4 times over"]);
}

#[test]
fn what_unpacks_to_a_gigabyte_is_refused() {
    let mut header = tar::Header::new_gnu();
    header.set_path("1.tif").unwrap();
    header.set_size(1 << 30);
    header.set_cksum();

    assert_eq!(outcomes(bomb(b"<alto>", b' ')), [format!("in: {TOO_DENSE}")]);
    assert_eq!(outcomes(bomb(header.as_bytes(), 0)), [format!("in: {TOO_DENSE}")]);
    assert_eq!(outcomes(bomb(b"Once", b'a')), ["in: the file is larger than the limit of 16 MiB"]);
}

#[test]
fn endless_empty_lines_or_rows_are_refused() {
    let empty = "in, line 100002: more than the limit of 100000 empty lines follow each other";
    let rows = "in, line 500001: the document is longer than the limit of 500000 words";

    assert_eq!(outcomes(bomb(b"{\"text\": \"kept\"}\n", b'\n')), ["kept", empty]);
    assert_eq!(outcomes("a O\n".repeat(limits::WORDS + 1)), [rows]);
}

#[test]
fn a_large_page_within_the_limit_is_read_whole() {
    let page = format!("<alto><!--{}--><Page><String CONTENT='last'/></Page></alto>", " ".repeat(17 << 20));

    assert_eq!(outcomes(page), ["last"]);
}

#[test]
fn a_bomb_in_an_archive_costs_no_other_member() {
    let files = [file("1.xml.gz", bomb(b"<alto>", b' ')), file("2.txt", "kept")].concat();
    let dense = [file("1.xml", vec![b' '; 48 << 20]), file("2.txt", "kept")].concat();

    assert_eq!(outcomes(tar(&files)), ["in/1.xml.gz: the file is larger than the limit of 64 MiB", "kept"]);
    assert_eq!(outcomes(zip(&files)), [&format!("in/1.xml.gz: {TOO_DENSE}"), "kept"]);
    assert_eq!(outcomes(zip(&dense)), [&format!("in/1.xml: {TOO_DENSE}"), "kept"]);
}
