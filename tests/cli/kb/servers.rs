//! Real SPARQL servers on loopback, each with a store of its own. `make test-setup` fetches them.

use std::{
    fs,
    net::{TcpListener, TcpStream},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use crate::Desk;

const SERVERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/.deps/sparql");

pub struct Server {
    pub url: String,
    process: Child,
    desk: Desk,
}

impl Server {
    pub fn oxigraph(turtle: &str) -> Self {
        let (desk, [port]) = (Desk::new(), free_ports());
        let command = program("oxigraph", &desk, &["serve", "--bind", &format!("127.0.0.1:{port}")]);
        let server = Self::start(command, desk, port, format!("http://127.0.0.1:{port}/query"));
        let load =
            client().post(format!("http://127.0.0.1:{port}/store?default")).header("Content-Type", "text/turtle");
        let reply = load.body(turtle.to_owned()).send().unwrap();
        assert!(reply.status().is_success(), "{:?}", reply.text());
        server
    }

    /// It cuts an answer at `max_rows`, as DBpedia does at 10,000.
    pub fn virtuoso(turtle: &str, max_rows: usize) -> Self {
        let [sql, http] = free_ports();
        let settings = format!(
            "[Database]\nDatabaseFile = v.db\nErrorLogFile = v.log\nTransactionFile = v.trx\n\
             [Parameters]\nServerPort = 127.0.0.1:{sql}\nDisableUnixSocket = 1\nDirsAllowed = .\nCaseMode = 2\n\
             NumberOfBuffers = 4000\n\
             [HTTPServer]\nServerPort = 127.0.0.1:{http}\nServerRoot = .\nServerThreads = 4\n\
             [SPARQL]\nResultSetMaxRows = {max_rows}\n"
        );
        let desk = Desk::new().with("virtuoso.ini", settings).with("data.ttl", turtle);
        let url = format!("http://127.0.0.1:{http}/sparql");
        let server = Self::start(program("virtuoso-t", &desk, &["+foreground"]), desk, sql, url);
        let load = "exec=DB.DBA.TTLP(file_to_string_output('./data.ttl'), '', 'urn:data');";
        let output =
            program("isql-vt", &server.desk, &[&format!("127.0.0.1:{sql}"), "dba", "dba", load]).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        server
    }

    fn start(mut command: Command, desk: Desk, port: u16, url: String) -> Self {
        let log = fs::File::create(desk.path("log")).unwrap();
        let process = command.stdout(Stdio::null()).stderr(log).spawn().expect("`make test-setup` fetches the server");
        let mut server = Self { url, process, desk };
        let deadline = Instant::now() + Duration::from_mins(3);
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            assert!(
                server.process.try_wait().unwrap().is_none() && Instant::now() < deadline,
                "{}",
                server.desk.read("log")
            );
            thread::sleep(Duration::from_millis(50));
        }
        server
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn program(name: &str, desk: &Desk, arguments: &[&str]) -> Command {
    let mut command = Command::new(format!("{SERVERS}/bin/{name}"));
    command.args(arguments).current_dir(desk.path("")).env("LD_LIBRARY_PATH", format!("{SERVERS}/lib"));
    command
}

fn free_ports<const N: usize>() -> [u16; N] {
    [(); N].map(|()| TcpListener::bind("127.0.0.1:0").unwrap()).map(|listener| listener.local_addr().unwrap().port())
}

pub fn client() -> reqwest::blocking::Client {
    reqwest::blocking::Client::builder().no_proxy().build().unwrap()
}
