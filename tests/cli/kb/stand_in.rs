//! An endpoint that fails as it is told to, and otherwise passes each query on to a real Oxigraph.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex, MutexGuard},
    thread,
    time::Instant,
};

use super::servers::{Server, client};

#[derive(Clone, Copy, Debug)]
pub enum Failure {
    /// A status, further header lines, and a body.
    Reply(u16, &'static str, &'static str),
    /// Status 200 and the first half of the true answer, then a stack trace.
    HalfAnAnswer,
    /// The connection ends before the promised length.
    BrokenOff,
    HangUp,
    Silence,
}

pub struct Request {
    pub at: Instant,
    pub head: String,
    /// Form-encoded.
    pub query: String,
}

/// Is given the number of earlier requests, and the query.
type Script = Box<dyn Fn(usize, &str) -> Option<Failure> + Send>;

struct State {
    script: Script,
    requests: Vec<Request>,
}

pub struct StandIn {
    pub url: String,
    state: Arc<Mutex<State>>,
    _upstream: Server,
}

impl StandIn {
    pub fn new(turtle: &str) -> Self {
        let (upstream, listener) = (Server::oxigraph(turtle), TcpListener::bind("127.0.0.1:0").unwrap());
        let url = format!("http://{}/sparql", listener.local_addr().unwrap());
        let state = Arc::new(Mutex::new(State { script: Box::new(|_, _| None), requests: Vec::new() }));
        let (shared, target, client) = (state.clone(), upstream.url.clone(), client());
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (shared, target, client) = (shared.clone(), target.clone(), client.clone());
                thread::spawn(move || serve(stream, &shared, &target, &client));
            }
        });
        Self { url, state, _upstream: upstream }
    }

    /// Forgets the requests so far, and follows `script` from now on.
    pub fn follow(&self, script: impl Fn(usize, &str) -> Option<Failure> + Send + 'static) {
        *self.state() = State { script: Box::new(script), requests: Vec::new() };
    }

    pub fn recover(&self) {
        self.follow(|_, _| None);
    }

    pub fn requests<T>(&self, view: impl Fn(&Request) -> T) -> Vec<T> {
        self.state().requests.iter().map(view).collect()
    }

    pub fn count(&self) -> usize {
        self.state().requests.len()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

fn serve(
    mut stream: TcpStream,
    state: &Mutex<State>,
    upstream: &str,
    client: &reqwest::blocking::Client,
) -> Option<()> {
    let mut input = BufReader::new(&stream);
    let head =
        input.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "))?.parse().ok()?;
    let mut query = String::new();
    input.by_ref().take(length).read_to_string(&mut query).ok()?;
    let failure = {
        let mut state = state.lock().unwrap();
        let failure = (state.script)(state.requests.len(), &query);
        state.requests.push(Request { at: Instant::now(), head, query: query.clone() });
        failure
    };
    let answer = || {
        let request = client.post(upstream).header("Accept", "application/sparql-results+json");
        request.header("Content-Type", "application/x-www-form-urlencoded").body(query).send().ok()?.text().ok()
    };
    let (status, headers, body, missing) = match failure {
        None => (200, "", answer()?, 0),
        Some(Failure::Reply(status, headers, body)) => (status, headers, body.to_owned(), 0),
        Some(Failure::HalfAnAnswer) => {
            let whole = answer()?;
            let half = &whole[..whole.floor_char_boundary(whole.len() / 2)];
            (
                200,
                "",
                format!("{half}java.util.concurrent.TimeoutException\n\tat java.util.concurrent.FutureTask.get"),
                0,
            )
        }
        Some(Failure::BrokenOff) => (200, "", answer()?, 100),
        Some(Failure::HangUp) => return None,
        Some(Failure::Silence) => return input.read_line(&mut String::new()).ok().map(drop),
    };
    let length = body.len() + missing;
    write!(stream, "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {length}\r\n{headers}\r\n{body}").ok()
}
