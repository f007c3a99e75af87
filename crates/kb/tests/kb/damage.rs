use std::fs::{self, File};

use dateline_kb::{KbError, KnowledgeBase};

use crate::{Site, ids};

const BERN: &str = "id\tnames\nQ70\tBern\n";
const BASEL: &str = "id\tnames\nQ78\tBasel\n";

fn bytes() -> Vec<u8> {
    let site = Site::new();
    site.build_table(BERN).unwrap();
    fs::read(site.folder().join(KnowledgeBase::FILE)).unwrap()
}

#[test]
fn any_changed_byte_and_any_cut_is_refused() {
    let bytes = bytes();
    let refused = |bytes: Vec<u8>| {
        matches!(KnowledgeBase::embedded(bytes), Err(KbError::Damaged { .. } | KbError::Format { .. }))
    };

    assert!(!refused(bytes.clone()));
    for at in 0..bytes.len() {
        let mut changed = bytes.clone();
        changed[at] ^= 0x10;
        assert!(refused(changed) && refused(bytes[..at].to_vec()), "byte {at}");
    }
}

#[test]
fn what_cannot_be_opened_is_named_with_its_cause() {
    let (site, bytes) = (Site::new(), bytes());
    let open = || site.cause(KnowledgeBase::open(site.folder()));
    let open_with = |content: &[u8]| {
        site.file("kb/kb.bin", content);
        open()
    };

    assert_eq!(open(), "kb is not a knowledge base: No such file or directory (os error 2)");
    fs::create_dir(site.folder()).unwrap();
    assert_eq!(open(), "kb is not a knowledge base: it holds no kb.bin");
    assert_eq!(open_with(b""), "kb/kb.bin: the knowledge base is damaged: it does not start as one does");
    assert_eq!(
        open_with(&bytes[..bytes.len() / 2]),
        "kb/kb.bin: the knowledge base is damaged: it is cut short, or its end was changed"
    );
    assert_eq!(
        open_with(&[&bytes[..12], &[9], &bytes[13..]].concat()),
        "kb/kb.bin: the knowledge base has format 9, which this dateline does not know"
    );
}

#[test]
fn a_failed_build_leaves_the_old_one_whole() {
    let site = Site::new();
    let old = site.build_table(BERN).unwrap();

    assert!(site.build_table(format!("{BASEL}Q79\t\n")).is_err());

    assert_eq!(KnowledgeBase::open(site.folder()).unwrap().id(), old.id());
}

#[test]
fn a_new_build_replaces_the_old_one_under_its_readers_and_clears_what_a_killed_one_left() {
    let site = Site::new();
    let old = site.build_table(BERN).unwrap();
    site.file("kb/kb.bin.partial", vec![7; 100_000]);

    let new = site.build_table(BASEL).unwrap();

    assert_eq!([ids(&old, "Bern"), ids(&new, "Bern"), ids(&new, "Basel")], [vec!["Q70"], vec![], vec!["Q78"]]);
    assert_eq!(fs::read_dir(site.folder()).unwrap().count(), 1);
}

#[test]
fn two_builds_cannot_write_to_one_folder() {
    let site = Site::new();
    site.build_table(BERN).unwrap();
    let other = File::open(site.file("kb/kb.bin.partial", "")).unwrap();
    other.lock().unwrap();

    assert_eq!(site.cause(site.build_table(BASEL)), "kb: another build is writing to it");
}
