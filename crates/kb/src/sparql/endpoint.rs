//! Which endpoints are asked, and how politely.

use std::{fmt, net::IpAddr, str::FromStr, time::Duration};

use reqwest::Url;

/// The public endpoints that a name alone stands for.
const PRESETS: [(&str, Vocabulary, &str); 3] = [
    ("dbpedia", Vocabulary::Dbpedia, "https://dbpedia.org/sparql"),
    ("wikidata", Vocabulary::Wikidata, "https://query.wikidata.org/sparql"),
    ("qlever", Vocabulary::Wikidata, "https://qlever.dev/api/wikidata"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vocabulary {
    Dbpedia,
    Wikidata,
}

/// Written `dbpedia=URL` or `wikidata=URL`, or as a preset's name.
#[derive(Clone, PartialEq, Eq)]
pub struct Endpoint {
    pub vocabulary: Vocabulary,
    pub(super) url: Url,
}

impl Endpoint {
    pub(super) fn is_loopback(&self) -> bool {
        let host = self.url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
    }

    /// Wikimedia blocks clients that name nobody to write to.
    pub(super) fn needs_contact(&self) -> bool {
        self.url.host_str().is_some_and(|host| host.ends_with(".wikidata.org"))
    }
}

impl FromStr for Endpoint {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, url) = text.split_once('=').map_or((text, None), |(name, url)| (name, Some(url)));
        let preset = PRESETS.into_iter().find(|(known, ..)| known.eq_ignore_ascii_case(name.trim()));
        let (_, vocabulary, public) = preset
            .ok_or("write dbpedia=URL or wikidata=URL, or name a public endpoint: dbpedia, wikidata or qlever")?;
        let url = Url::parse(url.unwrap_or(public).trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        Ok(Self { vocabulary, url: url.ok_or("the address must start with http:// or https://")? })
    }
}

/// Leaves out the parts of an address that may hold a password or a key.
impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.url.origin().ascii_serialization(), self.url.path())
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}={self}", self.vocabulary)
    }
}

/// The default asks nobody.
#[derive(Clone, Debug, Default)]
pub struct Remote {
    /// One for each vocabulary at most.
    pub endpoints: Vec<Endpoint>,
    /// An e-mail address or a web page, sent in `User-Agent`.
    pub contact: Option<String>,
    pub pace: Pace,
}

/// Each endpoint gets one request at a time.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// The least time between two requests. `None` is half a second, and no time at all on this machine.
    pub interval: Option<Duration>,
    /// For one request. Wikidata itself gives up after a minute.
    pub timeout: Duration,
    /// The wait after a first failure. It doubles with each further one.
    pub back_off: Duration,
    /// How often a query is sent before the endpoint counts as unavailable.
    pub attempts: u32,
    /// The longest that a query is retried for, waits for `Retry-After` included.
    pub patience: Duration,
    /// How long an answer is remembered.
    pub memory: Duration,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            interval: None,
            timeout: Duration::from_secs(65),
            back_off: Duration::from_millis(500),
            attempts: 6,
            patience: Duration::from_secs(125),
            memory: Duration::from_hours(24),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endpoint_is_a_preset_or_an_address_whose_secrets_are_never_shown() {
        let texts = [
            "DBpedia",
            "qlever",
            "wikidata=http://me:pw@localhost:7878/query?key=k",
            "wikidata=localhost:1",
            "http://a",
        ];

        assert_eq!(
            texts
                .map(|text| text.parse::<Endpoint>().ok().map(|endpoint| format!("{endpoint:?}")))
                .each_ref()
                .map(Option::as_deref),
            [
                Some("Dbpedia=https://dbpedia.org/sparql"),
                Some("Wikidata=https://qlever.dev/api/wikidata"),
                Some("Wikidata=http://localhost:7878/query"),
                None,
                None
            ]
        );
    }

    #[test]
    fn only_wikidatas_own_service_needs_a_contact() {
        let needs = ["wikidata", "dbpedia", "wikidata=http://[::1]/"]
            .map(|text| text.parse::<Endpoint>().unwrap().needs_contact());

        assert_eq!(needs, [true, false, false]);
    }
}
