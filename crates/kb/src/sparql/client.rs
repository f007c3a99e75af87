//! Sends queries to one endpoint: at a steady pace, again after a failure, and in smaller parts if they are too much.

use std::{
    collections::VecDeque,
    io::Read,
    thread,
    time::{Duration, Instant, SystemTime},
};

use reqwest::{
    blocking::Response,
    header::{ACCEPT, CONTENT_TYPE, HeaderMap, LOCATION, RETRY_AFTER},
    redirect,
};

use super::{
    Endpoint, EndpointError, Pace, Remote,
    results::{self, Row},
};
use crate::error::innermost;

const PUBLIC_INTERVAL: Duration = Duration::from_millis(500);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const LARGEST_BODY: u64 = 64 << 20;
/// Wikidata blocks a client after 30 errors in a minute.
const ERRORS_A_MINUTE: usize = 25;
/// The least rest after a 403, which is how Wikidata bans a client for a day.
const REST_WHEN_BANNED: Duration = Duration::from_mins(10);
const LONGEST_REST: Duration = Duration::from_hours(24);

pub(super) struct Client {
    pub endpoint: Endpoint,
    http: reqwest::blocking::Client,
    pace: Pace,
    not_before: Instant,
    /// What the endpoint last said when it failed.
    last_cause: String,
    /// When the latest errors were answered.
    errors: VecDeque<Instant>,
}

/// Why one request gave no rows.
struct Fault {
    cause: String,
    remedy: Remedy,
    /// How long the endpoint wants to be left alone.
    rest: Option<Duration>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Remedy {
    Wait,
    /// The query may have run out of time, which waiting alone does not cure.
    WaitAndAskLess,
    /// The answer was cut at the endpoint's limit of rows.
    AskLess,
    None,
}

impl Client {
    pub fn new(endpoint: Endpoint, remote: &Remote) -> Result<Self, EndpointError> {
        if endpoint.needs_contact() && remote.contact.is_none() {
            return Err(EndpointError::Setting(format!(
                "{endpoint} serves only clients that say whom to write to\nhelp: give --contact your e-mail address"
            )));
        }
        let contact = remote.contact.as_deref().map_or_else(String::new, |contact| format!("; {contact}"));
        let agent =
            format!("dateline/{} (links entities in historical newspapers{contact})", env!("CARGO_PKG_VERSION"));
        let mut pace = remote.pace;
        pace.interval = pace.interval.or((!endpoint.is_loopback()).then_some(PUBLIC_INTERVAL));
        // A redirected POST would arrive without its query.
        let http = reqwest::blocking::Client::builder().user_agent(agent).redirect(redirect::Policy::none());
        let http = if endpoint.is_loopback() { http.no_proxy() } else { http };
        let http = http.connect_timeout(CONNECT_TIMEOUT).build().map_err(|error| {
            EndpointError::Setting(format!("no client for {endpoint}: {}\nhelp: check --contact", innermost(&error)))
        })?;
        Ok(Self {
            endpoint,
            http,
            pace,
            not_before: Instant::now(),
            last_cause: String::new(),
            errors: VecDeque::new(),
        })
    }

    /// All the rows of `query` for all of `keys`, asked for `batch` keys at a time at most.
    pub fn select<K>(
        &mut self,
        mut keys: &[K],
        mut batch: usize,
        query: impl Fn(&[K]) -> String,
    ) -> Result<Vec<Row>, EndpointError> {
        let mut rows = Vec::new();
        let (mut failures, mut since) = (0, Instant::now());
        while !keys.is_empty() {
            if self.not_before.saturating_duration_since(since) > self.pace.patience {
                let seconds = self.not_before.saturating_duration_since(Instant::now()).as_secs_f32().ceil();
                return Err(self.unavailable(format!("{}; it is not asked again for {seconds} s", self.last_cause)));
            }
            let (asked, rest) = keys.split_at(batch.min(keys.len()));
            match self.ask(&query(asked)) {
                Ok(found) => {
                    rows.extend(found);
                    (keys, failures, since) = (rest, 0, Instant::now());
                }
                Err(Fault { remedy: Remedy::AskLess, .. }) if asked.len() > 1 => batch = asked.len().div_ceil(2),
                Err(Fault { remedy: Remedy::None, cause, .. }) => {
                    return Err(EndpointError::Refused { endpoint: self.endpoint.to_string(), cause });
                }
                Err(Fault { remedy, cause, .. }) => {
                    failures += 1;
                    if failures >= self.pace.attempts {
                        return Err(self.unavailable(format!("{cause} ({failures} attempts)")));
                    }
                    tracing::warn!("{}: {cause}; trying again", self.endpoint);
                    self.hold(self.pace.back_off.saturating_mul(2_u32.saturating_pow(failures - 1)));
                    batch = if remedy == Remedy::Wait { batch } else { asked.len().div_ceil(4) };
                }
            }
        }
        Ok(rows)
    }

    /// The rows of a query that cannot be split; `None` if it is too much for the endpoint.
    pub fn select_if_small(&mut self, query: &str) -> Result<Option<Vec<Row>>, EndpointError> {
        // Only once a trivial query has been answered does a failure speak of this one's size.
        self.select(&[()], 1, |_| super::query::NOTHING.to_owned())?;
        match self.ask(query) {
            Err(Fault { remedy: Remedy::AskLess | Remedy::WaitAndAskLess, .. }) => Ok(None),
            Err(_) => self.select(&[()], 1, |_| query.to_owned()).map(Some),
            Ok(rows) => Ok(Some(rows)),
        }
    }

    fn unavailable(&self, cause: String) -> EndpointError {
        EndpointError::Unavailable { endpoint: self.endpoint.to_string(), cause }
    }

    fn hold(&mut self, time: Duration) {
        self.not_before = self.not_before.max(Instant::now() + time.min(LONGEST_REST));
    }

    fn ask(&mut self, query: &str) -> Result<Vec<Row>, Fault> {
        thread::sleep(self.not_before.saturating_duration_since(Instant::now()));
        self.hold(self.pace.interval.unwrap_or_default());
        let request = self.http.post(self.endpoint.url.clone()).timeout(self.pace.timeout);
        let request = request.header(ACCEPT, "application/sparql-results+json");
        let body = form_urlencoded::Serializer::new(String::new()).append_pair("query", query).finish();
        let outcome = match request.header(CONTENT_TYPE, "application/x-www-form-urlencoded").body(body).send() {
            Ok(response) => read(response).inspect_err(|fault| self.count_error(fault)),
            Err(error) => {
                let remedy =
                    if error.is_timeout() && !error.is_connect() { Remedy::WaitAndAskLess } else { Remedy::Wait };
                Err(Fault { cause: innermost(&error.without_url()), remedy, rest: None })
            }
        };
        outcome.inspect_err(|fault| self.last_cause.clone_from(&fault.cause))
    }

    fn count_error(&mut self, fault: &Fault) {
        self.hold(fault.rest.unwrap_or_default());
        if fault.remedy != Remedy::AskLess && self.pace.interval.is_some() {
            self.errors.push_back(Instant::now());
        }
        if self.errors.len() >= ERRORS_A_MINUTE
            && let Some(oldest) = self.errors.pop_front()
        {
            self.hold(Duration::from_mins(1).saturating_sub(oldest.elapsed()));
        }
    }
}

fn read(mut response: Response) -> Result<Vec<Row>, Fault> {
    let (status, headers) = (response.status(), response.headers().clone());
    let mut body = Vec::new();
    let received = response.by_ref().take(LARGEST_BODY).read_to_end(&mut body);
    let rest = retry_after(&headers);
    let fault = |cause: String, remedy| Err(Fault { cause, remedy, rest });
    let said = || format!("status {status}{}", excerpt(&body));
    match status.as_u16() {
        // Virtuoso marks a time-out or a cut in headers, under any of three statuses.
        200 | 206 | 500 if headers.contains_key("x-sql-state") || headers.contains_key("x-sparql-anytime") => {
            fault("it ran out of time and gave part of the answer".to_owned(), Remedy::WaitAndAskLess)
        }
        200 | 206 | 500 if headers.contains_key("x-sparql-maxrows") => {
            fault("it cut the answer at its limit of rows".to_owned(), Remedy::AskLess)
        }
        200 if body.len() as u64 == LARGEST_BODY => {
            fault("the answer is over the limit of 64 MiB".to_owned(), Remedy::AskLess)
        }
        200 => match received.map(|_| results::parse(&body)) {
            Ok(Ok(rows)) => Ok(rows),
            Ok(Err(error)) => fault(format!("the answer is not whole SPARQL JSON ({error})"), Remedy::WaitAndAskLess),
            Err(error) => fault(format!("the answer broke off ({})", innermost(&error)), Remedy::WaitAndAskLess),
        },
        403 => Err(Fault { cause: said(), remedy: Remedy::Wait, rest: rest.max(Some(REST_WHEN_BANNED)) }),
        413 | 414 => fault(said(), Remedy::AskLess),
        // Without `Retry-After`, it is QLever's way to report a time-out.
        429 if rest.is_some() => fault(said(), Remedy::Wait),
        206 | 408 | 429 | 500 | 504 => fault(said(), Remedy::WaitAndAskLess),
        500.. => fault(said(), Remedy::Wait),
        300..400 => {
            let location = headers.get(LOCATION).and_then(|location| location.to_str().ok()).unwrap_or_default();
            fault(format!("it has moved to {}", location.split('?').next().unwrap_or_default()), Remedy::None)
        }
        _ => fault(said(), Remedy::None),
    }
}

/// In seconds, or as a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    let until = || Some(httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).unwrap_or_default());
    text.parse().map(Duration::from_secs).ok().or_else(until)
}

/// The first line of an error's body, unless it is a web page.
fn excerpt(body: &[u8]) -> String {
    let text = String::from_utf8_lossy(body);
    let line = text.trim().lines().next().filter(|line| !line.starts_with('<'));
    line.map_or_else(String::new, |line| {
        format!(": {}", line.chars().filter(|c| !c.is_control()).take(200).collect::<String>())
    })
}
