//! METS issues in folders and archives, and the ids that come of them.

use std::{os::unix::fs::symlink, path::PathBuf};

use dateline_formats::{IdSet, read_paths};

use crate::{Files, file, first_line, gzip, issue, on_disk, options, read_all, sample, tar, zip};

const PARTS: [&str; 4] = ["art1", "art2", "page-1", "page-2"];

fn ids_of(issues: &[&str]) -> Vec<String> {
    issues.iter().flat_map(|issue| PARTS.map(|part| format!("{issue}/mets.xml#{part}"))).collect()
}

/// Each id or error, and the number of files passed over.
fn survey(files: &Files, paths: &[&str]) -> (Vec<String>, u64) {
    let folder = on_disk(files);
    let documents = read_paths(&Vec::from_iter(paths.iter().map(|path| folder.path().join(path))), &options());
    let (passed_over, root) = (documents.passed_over(), format!("{}/", folder.path().display()));
    let found = documents.map(|it| it.map_or_else(|error| first_line(error).replace(&root, ""), |it| it.id)).collect();
    (found, passed_over.get())
}

fn edited(mut files: Files, old: &str, new: &str) -> Files {
    for (_, content) in &mut files {
        *content = str::from_utf8(content).unwrap().replace(old, new).into();
    }
    files
}

#[test]
fn an_issue_gives_its_articles_across_pages_and_the_text_outside_them() {
    let folder = on_disk(&issue("hull"));

    let documents = read_all(&[folder.path().join("hull/mets.xml")]);

    let found =
        Vec::from_iter(documents.iter().map(|it| (it.headline.as_deref(), it.genre.as_deref().unwrap(), &*it.text)));
    assert_eq!(
        found,
        [
            (Some("Abroad"), "article", "news of Zürich and Hamburg today"),
            (Some("Tea"), "advert", "Tea from Ceylon"),
            (None, "page", "Masthead"),
            (None, "page", "printed here"),
        ]
    );
    let first = &documents[0];
    let described = [&first.issue_id, &first.newspaper, &first.place, &first.language, &first.date.map(String::from)];
    assert_eq!(
        described.map(|it| it.as_deref().unwrap()),
        ["hull/mets.xml", "The Harbour Gazette", "Hull", "en", "1858-12-07"]
    );
    assert!(first.provenance.whole_issue);
}

#[test]
fn no_page_is_read_twice_however_the_issue_is_given() {
    let files = [issue("hull"), file("hull/signed.xml", sample("mets.xml"))].concat();

    assert_eq!(survey(&files, &["hull"]), (ids_of(&["hull"]), 2));
    assert_eq!(survey(&files, &["hull/alto/1.xml", "hull/mets.xml", "hull/alto/2.xml"]), (ids_of(&["hull"]), 0));
}

#[test]
fn issues_with_the_same_names_keep_distinct_ids_in_folders_and_archives() {
    let others = [file("a/checksums.md5", "d41d8cd9 x"), file("b/mix.xml", "<mix/>"), file("__MACOSX/._x.xml", [0])];
    let files = [issue("a"), issue("b"), others.concat()].concat();
    let in_folder = files.iter().map(|(path, content)| (format!("batch/{path}"), content.clone())).collect();
    let mut shuffled = files.clone();
    shuffled.sort_by_key(|(path, _)| std::cmp::Reverse(path[2..].to_owned()));

    assert_eq!(survey(&in_folder, &["batch"]), (ids_of(&["batch/a", "batch/b"]), 4));
    for archive in [zip(&files), tar(&files), gzip(tar(&files)), gzip(zip(&files)), tar(&shuffled)] {
        assert_eq!(survey(&file("in/x", archive), &["in/x"]), (ids_of(&["in/x/a", "in/x/b"]), 4));
    }
    let nested = tar(&file("y.zip", zip(&files)));
    assert_eq!(survey(&file("in/x", nested), &["in"]), (ids_of(&["in/x/y.zip/a", "in/x/y.zip/b"]), 4));
}

#[test]
fn a_cut_off_archive_gives_what_is_whole_and_an_error() {
    let archive = tar(&[file("1.txt", "one"), file("2.txt", "two ".repeat(500))].concat());

    let (found, _) = survey(&file("in/x.tar", &archive[..2000]), &["in/x.tar"]);

    assert_eq!(found[..2], ["in/x.tar/1.txt", "in/x.tar/2.txt: the file is damaged: unexpected end of file"]);
}

#[test]
fn a_damaged_page_is_reported_and_the_rest_of_its_issue_is_kept() {
    let folder = on_disk(&[issue("hull"), file("hull/alto/2.xml", "")].concat());

    let mut outcomes = read_paths(&[folder.path().join("hull")], &options());

    assert!(
        first_line(outcomes.next().unwrap().unwrap_err()).ends_with("mets.xml: its page alto/2.xml: the file is empty")
    );
    let rest = Vec::from_iter(outcomes.map(Result::unwrap).map(|it| (it.text, it.provenance.whole_issue)));
    assert_eq!(rest, ["news of Zürich and Ham-", "Tea from Ceylon", "Masthead"].map(|text| (text.to_owned(), false)));
}

#[test]
fn words_that_an_article_fails_to_point_to_stay_with_their_page() {
    let folder = on_disk(&edited(issue("hull"), r#"END="W4""#, r#"END="W99""#));

    let outcomes = Vec::from_iter(read_paths(&[folder.path().join("hull")], &options()));

    assert!(outcomes[0].as_ref().unwrap_err().cause.starts_with("article art2 points to `W99`"));
    assert_eq!(outcomes[2].as_ref().unwrap().text, "Masthead\n\nTea from Ceylon");
}

#[test]
fn a_mets_file_reads_nothing_outside_its_folder() {
    let outside = on_disk(&file("private.xml", sample("page-2.xml")));
    let target = outside.path().join("private.xml");
    let (absolute, url) = (target.display().to_string(), format!("file://{}", target.display()));
    let beside = format!("../..{}", &absolute[outside.path().parent().unwrap().as_os_str().len()..]);

    for address in [&absolute, &url, &beside, &beside.replace('/', "%2F"), "https://example.invalid/2.xml", "link.xml"]
    {
        let folder = on_disk(&edited(issue("hull"), "alto/2.xml", address));
        symlink(&target, folder.path().join("hull/link.xml")).unwrap();

        let outcomes = Vec::from_iter(read_paths(&[folder.path().join("hull/mets.xml")], &options()));

        assert!(outcomes[0].is_err(), "{address}");
        assert!(outcomes[1..].iter().all(|it| !it.as_ref().unwrap().text.contains("printed")), "{address}");
    }
}

#[test]
fn a_persistent_identifier_is_the_issues_id() {
    let files = edited(issue("hull"), "<mets ", r#"<mets OBJID="ark:/99999/g1" "#);

    assert_eq!(survey(&files, &["hull"]).0, PARTS.map(|part| format!("ark:/99999/g1#{part}")));
    let twice = [files, edited(issue("copy"), "<mets ", r#"<mets OBJID="ark:/99999/g1" "#)].concat();
    let (found, _) = survey(&twice, &["hull", "copy"]);
    assert_eq!(found[4..], ["copy/mets.xml: its id `ark:/99999/g1` is also that of hull/mets.xml"]);
}

#[test]
fn two_sources_with_one_id_are_an_error_that_names_both() {
    let files = [file("a/post/1.txt", "one"), file("b/post/1.txt", "two")].concat();

    let (found, _) = survey(&files, &["a/post/1.txt", "b/post/1.txt"]);

    assert_eq!(found, ["post/1.txt", "b/post/1.txt: its id `post/1.txt` is also that of a/post/1.txt"]);
}

#[test]
fn a_folder_reports_what_should_be_readable_and_is_not() {
    let files =
        [file("in/1.xml", ""), file("in/2.txt", "two"), file("in/3.jpg", [0xff, 0]), file("scans/1.jpg", [0])].concat();

    let (found, passed_over) = survey(&files, &["in", "scans"]);

    assert_eq!(found, ["in/1.xml: the file is empty", "in/2.txt", "scans: it holds no file that dateline reads"]);
    assert_eq!(passed_over, 2);
}

#[test]
fn a_page_is_dated_by_its_path_and_never_by_its_scanning() {
    let folder = on_disk(&[file("1858-12-07/pages/1.txt", "a"), file("scanned-2019-07-11/18581207.txt", "b")].concat());
    let paths = ["1858-12-07/pages", "scanned-2019-07-11"].map(|path| folder.path().join(path));

    assert_eq!(Vec::from_iter(read_all(&paths).iter().map(|it| it.date)), ["1858-12-07".parse().ok(), None]);
}

#[test]
fn what_is_done_is_left_out_without_being_parsed() {
    let folder =
        on_disk(&[issue("in/a"), issue("in/b"), file("in/a/alto/1.xml", "<alto"), file("in/c.xml", "<alto")].concat());
    let mut done = IdSet::default();
    ["in/a/mets.xml", "in/b/mets.xml#art1", "in/c.xml"].iter().for_each(|id| done.insert(id, "").unwrap());

    let paths: [PathBuf; 1] = [folder.path().join("in")];
    let ids = Vec::from_iter(read_paths(&paths, &options()).except(done).map(|it| it.unwrap().id));

    assert_eq!(ids, ids_of(&["in/b"])[1..]);
}

#[test]
fn a_mets_file_that_is_named_twice_still_gives_its_issue() {
    let (found, _) = survey(&issue("a"), &["a/mets.xml", "a/mets.xml", "a/alto/1.xml"]);

    assert_eq!(found.iter().filter(|id| id.ends_with("mets.xml#art1")).count(), 1, "{found:?}");
}

#[test]
fn only_paperwork_is_passed_over_and_a_page_without_its_start_is_named() {
    let names = ["LICENSE.txt", "licensed-victuallers.txt", "manifest-der-kommunisten.txt", "tagmanifest-sha256.txt"];
    let mut files = names.map(|name| file(&format!("d/{name}"), "Bern")).concat();
    files.extend(file("d/p.xml", "<TextBlock></TextBlock>"));

    let (found, passed_over) = survey(&files, &["d"]);

    assert_eq!((&found[..2], passed_over), (&[1, 2].map(|at| format!("d/{}", names[at]))[..], 2));
    assert!(found[2].contains("<TextBlock>"), "{found:?}");
}
