//! Builds a knowledge base from a generated dump, and measures the build, opening, look-ups and a pipeline's memory.
//!
//! `cargo bench --bench kb_scale -- ENTITIES [reuse]`; with `reuse`, the last build of that size is measured again.

mod dump;

use std::{
    env,
    fs::{self, File},
    hint::black_box,
    io::{BufWriter, Write},
    path::Path,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use dateline_kb::KnowledgeBase;
use flate2::{Compression, write::GzEncoder};
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use serde_json::json;

use self::dump::World;

const QUERIES: usize = 5000;
const DOCUMENTS: usize = 200;
const MENTIONS: usize = 25;

fn main() -> Result<()> {
    let entities = env::args().find_map(|argument| argument.parse().ok()).unwrap_or(100_000);
    let (world, work) =
        (World::new(entities), Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("kb-scale-{entities}")));
    let folder = work.join("kb");
    if !env::args().any(|argument| argument == "reuse") {
        fs::create_dir_all(&work)?;
        build(&world, &work.join("dump.json.gz"), &folder)?;
    }

    let started = Instant::now();
    let kb = KnowledgeBase::open(&folder)?;
    let (opening, info) = (started.elapsed(), kb.info());
    ensure!(info.entities as u64 == entities, "{} of {entities} entities were kept", info.entities);
    println!("size: {entities} entities under {} names, {} MB", info.names, kb.size() / 1_000_000);
    println!("opening: {opening:.1?}");

    let random = &mut SmallRng::seed_from_u64(1);
    let mut draw = || world.entity(random.random_range(1..=entities));
    let names: Vec<_> = (0..QUERIES).map(|_| draw().name).collect();
    time("fuzzy look-up", names.iter().map(|name| misspelt(name)), |name| Ok(kb.lookup_near(name)?.len()))?;
    time("exact look-up", names.into_iter(), |name| Ok(kb.lookup(name)?.len()))?;

    let pages = work.join("pages.jsonl");
    let mut output = BufWriter::new(File::create(&pages)?);
    for _ in 0..DOCUMENTS {
        let sentences = (0..MENTIONS).map(|at| (at, draw())).map(|(at, made)| {
            let name = if at % 5 == 0 { misspelt(&made.name) } else { made.name };
            format!("Gestern kam Nachricht {} {name}. ", if made.kind == "loc" { "aus" } else { "von" })
        });
        writeln!(output, "{}", json!({"text": sentences.collect::<String>(), "language": "de", "date": "1890"}))?;
    }
    output.flush()?;
    let usage = run(dateline().arg("annotate").arg(&pages).arg("--kb").arg(&folder))?;
    println!("all stages: {} MB of private memory at most", usage.private / 1_000_000);
    Ok(())
}

fn build(world: &World, dump: &Path, folder: &Path) -> Result<()> {
    world.write(BufWriter::with_capacity(1 << 20, GzEncoder::new(File::create(dump)?, Compression::fast())))?;
    let Usage { wall, cpu, private } =
        run(dateline().args(["kb", "build", "--wikidata"]).arg(dump).arg("-o").arg(folder))?;
    println!("build: {wall:.0?}, {cpu:.0?} of CPU, {} MB of private memory at most", private / 1_000_000);
    Ok(fs::remove_file(dump)?)
}

/// The name with its middle letter replaced.
fn misspelt(name: &str) -> String {
    let middle = name.chars().count() / 2;
    name.chars()
        .enumerate()
        .map(|(at, c)| {
            if at != middle {
                c
            } else if c == 'n' {
                'u'
            } else {
                'n'
            }
        })
        .collect()
}

fn time(what: &str, names: impl Iterator<Item = String>, look_up: impl Fn(&str) -> Result<usize>) -> Result<()> {
    let (mut times, mut answered) = (Vec::new(), 0);
    for name in names {
        let started = Instant::now();
        answered += usize::from(black_box(look_up(&name)?) > 0);
        times.push(started.elapsed());
    }
    times.sort_unstable();
    let [median, slow] = [50, 95].map(|percent| times[times.len() * percent / 100]);
    println!("{what}: median {median:.0?}, 95th percentile {slow:.0?}; {answered} of {} found something", times.len());
    Ok(())
}

fn dateline() -> Command {
    Command::new(env!("CARGO_BIN_EXE_dateline"))
}

struct Usage {
    wall: Duration,
    cpu: Duration,
    /// Anonymous resident bytes. The mapped knowledge base is not among them: processes share it.
    private: u64,
}

fn run(command: &mut Command) -> Result<Usage> {
    let (started, before) = (Instant::now(), children_cpu());
    let (mut child, mut private) = (command.stdout(Stdio::null()).spawn()?, 0);
    while child.try_wait()?.is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id()))?;
        let kilobytes =
            status.lines().find_map(|line| line.strip_prefix("RssAnon:")?.split_whitespace().next()?.parse().ok());
        private = private.max(1024 * kilobytes.unwrap_or(0_u64));
        thread::sleep(Duration::from_millis(20));
    }
    ensure!(child.wait()?.success(), "{command:?} failed");
    Ok(Usage { wall: started.elapsed(), cpu: children_cpu() - before, private })
}

fn children_cpu() -> Duration {
    // SAFETY: all zeros are a valid `rusage`, and `getrusage` writes only to the one that it is given.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime]
        .iter()
        .map(|time| Duration::new(time.tv_sec as u64, 1000 * time.tv_usec as u32))
        .sum()
}
