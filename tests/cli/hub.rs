//! Fetching a checkpoint from a stand-in for the Hugging Face Hub.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    thread,
};

use crate::{Desk, Run};

const CHECKPOINT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/crates/neural/tests/data/tiny-bert");

/// Runs `annotate` while the first `breaks` downloads of the weights break off half way.
fn annotate(desk: &Desk, mut breaks: usize) -> Run {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
            let name = head[0].split(' ').nth(1).unwrap().rsplit('/').next().unwrap();
            let (status, body) = fs::read(format!("{CHECKPOINT}/{name}")).map_or((404, Vec::new()), |it| (200, it));
            let is_broken = name == "model.safetensors" && breaks > 0;
            breaks -= usize::from(is_broken);
            write!(stream, "HTTP/1.1 {status} \r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len())
                .unwrap();
            stream.write_all(&body[..if is_broken { body.len() / 2 } else { body.len() }]).unwrap();
        }
    });
    let mut command = desk.command(&["annotate", "page.txt", "--model=someone/tiny"]);
    Run::of(command.env("HF_ENDPOINT", endpoint).env("XDG_CACHE_HOME", desk.path("cache")))
}

#[test]
fn a_download_that_breaks_off_is_tried_again_and_never_kept_in_part() {
    let desk = Desk::new().with("page.txt", "we met Ada in Ypres .");
    let kept = || fs::read(desk.path("cache/dateline/hub/someone/tiny/model.safetensors")).ok();

    annotate(&desk, 3).failed_with("its model.safetensors cannot be fetched");
    assert!(kept().is_none());

    annotate(&desk, 2).failed_with("it was not trained to tag names");
    assert!(kept() == fs::read(format!("{CHECKPOINT}/model.safetensors")).ok());
}
