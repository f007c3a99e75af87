//! The flags that name SPARQL endpoints.

use std::{ffi::OsStr, time::Duration};

use clap::{Arg, Command, builder::TypedValueParser, error::ErrorKind};
use dateline_kb::sparql::{Endpoint, Pace, Remote};

#[derive(clap::Args)]
pub struct SparqlArgs {
    /// Ask an endpoint for facts: dbpedia=URL, wikidata=URL, or a public one by name (dbpedia, wikidata, qlever)
    #[arg(long, value_name = "NAME[=URL]", value_delimiter = ',', value_parser = EndpointParser)]
    sparql: Vec<Endpoint>,
    /// The most requests a second to each endpoint [default: 2, and no limit on this machine]
    #[arg(long, value_name = "N", value_parser = interval)]
    sparql_rate: Option<Duration>,
    /// Your e-mail address or web page, which is sent to the endpoints; Wikidata requires it
    #[arg(long, value_name = "ADDRESS")]
    contact: Option<String>,
}

/// clap's own errors repeat the value, which may hold a password.
#[derive(Clone)]
struct EndpointParser;

impl TypedValueParser for EndpointParser {
    type Value = Endpoint;

    fn parse_ref(&self, command: &Command, _: Option<&Arg>, value: &OsStr) -> Result<Endpoint, clap::Error> {
        let refuse = |cure| command.clone().error(ErrorKind::ValueValidation, format!("invalid --sparql: {cure}"));
        value.to_string_lossy().parse().map_err(refuse)
    }
}

fn interval(rate: &str) -> Result<Duration, &'static str> {
    let rate = rate.parse().ok().filter(|&rate: &f64| rate >= 0.01);
    rate.map(|rate| Duration::from_secs_f64(rate.recip())).ok_or("write a number of 0.01 or more")
}

impl SparqlArgs {
    pub fn remote(&self) -> Remote {
        let pace = Pace { interval: self.sparql_rate, ..Pace::default() };
        Remote { endpoints: self.sparql.clone(), contact: self.contact.clone(), pace }
    }
}
