//! Times the Kafka workers beside `annotate`, with the broker on the same cores, and watches a worker's memory.
//!
//! `cargo bench --bench stream -- FILE [SECONDS [rates|scaling|memory]]` repeats the file's documents until `annotate`
//! needs that long, and runs one part or all.

#[path = "../crates/stream/tests/kafka/broker.rs"]
mod broker;
#[path = "../tests/stream/process.rs"]
mod process;

use std::{
    cell::LazyCell,
    fs,
    io::Write,
    process::Stdio,
    thread,
    time::{Duration, Instant},
};

use broker::{Broker, PATIENCE, Topics, message};
use dateline::{
    Document, StageName,
    formats::{ReadOptions, read_paths},
};
use dateline_stream::kafka::Handle;
use process::{Worker, annotate};
use rdkafka::consumer::BaseConsumer;

const PARTITIONS: i32 = 12;
const ARTICLE: &str = "The mail from Paris reached London on Monday. Mr. Gladstone spoke at Liverpool on the same day.";

/// JSON lines of documents with ids of their own.
struct Load {
    lines: String,
    documents: usize,
    words: usize,
}

impl Load {
    fn of(sample: &[Document], name: &str, words: usize) -> Self {
        let mut load = Self { lines: String::new(), documents: 0, words: 0 };
        for document in sample.iter().cycle() {
            let document = Document { id: format!("{name}-{}", load.documents), ..document.clone() };
            load.lines += &(serde_json::to_string(&document).unwrap() + "\n");
            load.documents += 1;
            load.words += document.text.split_whitespace().count();
            if load.words >= words {
                break;
            }
        }
        load
    }
}

fn timed(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

/// Words a second, without the time to start.
fn annotate_rate(load: &Load) -> f64 {
    let time = |input| timed(|| drop(annotate(&["-"], input)));
    let start = time("Warm.").min(time("Warm."));
    load.words as f64 / (time(&load.lines) - start)
}

/// Workers that have joined their groups, and a reader of their output.
struct Pipeline {
    topics: Topics,
    at: &'static str,
    workers: Vec<Worker>,
    output: Handle<BaseConsumer>,
}

impl Pipeline {
    fn new(broker: &Broker, at: &'static str, output: &str, workers: &[&[&str]], warm_up: &Load) -> Self {
        let topics = broker.topics(PARTITIONS);
        let mut workers: Vec<_> = workers.iter().map(|arguments| topics.worker(arguments)).collect();
        workers.iter_mut().for_each(Worker::wait_until_ready);
        let pipeline = Self { output: topics.reader(output).0, topics, at, workers };
        pipeline.rate(warm_up);
        pipeline
    }

    fn receive(&self, count: usize) {
        (0..count).for_each(|_| while self.output.poll(PATIENCE).expect("a record arrives").is_err() {});
    }

    /// Words a second, from when a running `ingest` gets its input until the last record has been read.
    fn rate(&self, load: &Load) -> f64 {
        let mut command = self.topics.command(&["ingest", "-", "--at", self.at]);
        let mut ingest = command.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        thread::sleep(Duration::from_secs(2));
        let seconds = timed(|| {
            ingest.stdin.take().unwrap().write_all(load.lines.as_bytes()).unwrap();
            self.receive(load.documents);
        });
        assert!(ingest.wait().unwrap().success());
        load.words as f64 / seconds
    }

    /// Includes connecting a new producer.
    fn print_latency(&self) {
        let latency = |number| {
            thread::sleep(Duration::from_millis(500));
            timed(|| {
                self.topics.write("pages", &[message(format!("article-{number}"), ARTICLE)]);
                self.receive(1);
            })
        };
        let mut times: Vec<_> = (0..9).map(latency).collect();
        times.sort_by(f64::total_cmp);
        println!("  a short article when idle: {:.0} ms at the median, {:.0} at most", times[4] * 1e3, times[8] * 1e3);
    }
}

/// The most memory that it has held, in MB.
fn peak(worker: &Worker) -> u64 {
    let status = fs::read_to_string(format!("/proc/{}/status", worker.pid())).unwrap();
    status.split_whitespace().skip_while(|&word| word != "VmHWM:").nth(1).unwrap().parse::<u64>().unwrap() / 1000
}

/// A `segment` worker with no stage after it, on ever larger backlogs, with the broker frozen midway.
fn print_memory(broker: &Broker, sample: &[Document], words: usize) {
    let loads = [1, 3, 10].map(|times| Load::of(sample, &format!("{times}x"), times * words));
    let mut pipeline =
        Pipeline::new(broker, "segment", "after-segment", &[&["--stages", "segment"]], &Load::of(sample, "", 1));
    for load in &loads {
        pipeline.workers[0].signal(libc::SIGSTOP);
        pipeline.topics.pipe(&load.lines, &["ingest", "-"]);
        pipeline.workers[0].signal(libc::SIGCONT);
        pipeline.receive(1);
        broker.signal("STOP");
        thread::sleep(Duration::from_secs(2));
        broker.signal("CONT");
        pipeline.receive(load.documents - 1);
        println!(
            "peak memory, backlog of {} MB, stalled: {} MB",
            load.lines.len() / 1_000_000,
            peak(&pipeline.workers[0])
        );
    }
}

fn print_rates(broker: &Broker, warm_up: &Load, load: &Load) {
    let baseline = annotate_rate(load);
    println!("annotate: {baseline:.0} words/s");
    let separate = StageName::ALL.map(|stage| ["--stages", stage.as_str()]);
    let separate: Vec<&[&str]> = separate.iter().map(|arguments| &arguments[..]).collect();
    for (name, workers) in [("a worker for each stage", &separate[..]), ("one worker for all stages", &[&[]])] {
        let pipeline = Pipeline::new(broker, "segment", "entities", workers, warm_up);
        let rate = pipeline.rate(load);
        println!("{name}: {rate:.0} words/s, {:.0}% of annotate", 100.0 * rate / baseline);
        pipeline.print_latency();
    }
}

fn print_scaling(broker: &Broker, warm_up: &Load, load: &Load) {
    let recognize: &[&str] = &["--stages", "recognize", "--threads", "1"];
    let [one, two] = [1, 2].map(|count| {
        Pipeline::new(broker, "recognize", "after-recognize", &vec![recognize; count], warm_up).rate(load)
    });
    println!("recognize on one thread: {one:.0} words/s; two such workers: {two:.0}, {:.2} times", two / one);
}

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let file = arguments.first().expect("usage: cargo bench --bench stream -- FILE [SECONDS [PART]]");
    let seconds: f64 = arguments.get(1).map_or(15.0, |seconds| seconds.parse().unwrap());
    let is_wanted = |part| arguments.get(2).is_none_or(|wanted| wanted == part);
    let sample: Vec<_> = read_paths(&[file.into()], &ReadOptions::default()).map(Result::unwrap).collect();
    let warm_up = Load::of(&sample, "warm", (1000.0 * seconds) as usize);
    let load = LazyCell::new(|| {
        let load = Load::of(&sample, "load", (annotate_rate(&warm_up) * seconds) as usize);
        println!("{} documents, {} words, {PARTITIONS} partitions", load.documents, load.words);
        load
    });

    let broker = Broker::start(|_| Vec::new());
    if is_wanted("rates") {
        print_rates(&broker, &warm_up, &load);
    }
    if is_wanted("scaling") {
        print_scaling(&broker, &warm_up, &load);
    }
    if is_wanted("memory") {
        print_memory(&broker, &sample, (40_000.0 * seconds) as usize);
    }
}
