//! Linking, on mentions that come with the input and a small knowledge base of our own.

mod candidates;
mod corrections;
mod rank;
mod training;

use dateline::{Document, Mention};
use serde_json::{Value, json};

use crate::Desk;

const ENTITIES: &str = "\
id;kind;subkind;names;born;died;lat;lon;country;sitelinks;description;former_ids
france;place;country;en:France|de:Frankreich;;;46.7;2.5;FR;330;country in western Europe;
austria;place;country;en:Austria|de:Österreich;;;47.5;14.1;AT;300;country in central Europe;
rhodesia;place;country;en:Southern Rhodesia;;;-19;30;ZW;60;former colony;
cologne;place;city;en:Cologne;;;50.9;6.96;DE;180;city in Germany;
bern;place;city;en:Bern;;;46.95;7.45;CH;180;capital of Switzerland;bern-old
bern-canton;place;admin1;en:Canton of Bern|en:Bern;;;46.8;7.6;CH;100;canton of Switzerland;
leman;place;lake;en:Lake Geneva;;;46.4;6.5;CH;90;lake in the Alps;
tacoma;place;city;en:Tacoma;;;47.2;-122.4;US;80;city in Washington;
boston;place;city;en:Boston;;;42.36;-71.06;US;200;city in Massachusetts;
seattle;place;city;en:Seattle;;;47.6;-122.3;US;170;city in Washington;
salem-east;place;city;en:Salem;;;42.52;-70.9;US;70;city in Massachusetts;
salem-west;place;city;en:Salem;;;44.94;-123.03;US;70;city in Oregon;
mul-only;place;city;mul:Vaduz;;;47.14;9.52;LI;150;;
old-pitt;person;politician;en:William Pitt the Elder;1708;1778;;;GB;70;British statesman;
young-pitt;person;politician;en:William Pitt the Younger;1759;1806;;;GB;70;British statesman;
actor-pitt;person;actor;en:Brad Pitt;1963;;;;US;170;American actor;
caesar;person;politician;en:Julius Caesar;-100;-44;;;;250;Roman general;
frederick;person;monarch;en:Frederick III of Prussia;1831;1888;;;;80;German Emperor;
bismarck;person;politician;en:Otto von Bismarck;1815;1898;;;DE;210;German chancellor;
herbert;person;politician;en:Herbert von Bismarck;1849;1904;;;DE;25;German diplomat;
zero-month;person;writer;en:Adele Norden;+1850-00-00T00:00:00Z;;;;;60;;
no-year;person;writer;en:Bruno Westen;--01-04;;;;;60;;
zeitung;other;newspaper;de:Neue Rheinische Zeitung;;;;;DE;30;German newspaper;
victory;other;ship;en:Golden Hind;;;;;;40;English galleon;
";

/// A desk with `ENTITIES` built in the folder `kb`.
fn desk() -> Desk {
    let desk = Desk::new().with("entities.csv", ENTITIES);
    desk.run(&["kb", "build", "-o", "kb", "--table", "entities.csv"]).succeeded();
    desk
}

/// A record whose mentions are marked in the text: `in [Bern:loc]`, with a fine type `[Bern:loc.adm.reg]`.
fn record(marked: &str, mut fields: Value) -> Value {
    let (mut text, mut mentions) = (String::new(), Vec::new());
    for (at, piece) in marked.split(['[', ']']).enumerate() {
        let (surface, kind) = piece.rsplit_once(':').filter(|_| at % 2 == 1).unwrap_or((piece, ""));
        let start = text.chars().count();
        text.push_str(surface);
        if !kind.is_empty() {
            let (coarse, fine) = (kind.split('.').next(), kind.contains('.').then_some(kind));
            mentions.push(json!({"start": start, "end": text.chars().count(), "type": coarse, "fine_type": fine}));
        }
    }
    (fields["text"], fields["mentions"]) = (text.into(), mentions.into());
    fields
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn link(desk: &Desk, records: &[Value], options: &[&str]) -> Vec<Document> {
    std::fs::write(desk.path("in.jsonl"), lines(records)).unwrap();
    desk.run(&[&["annotate", "in.jsonl", "--gold-mentions"], options].concat()).succeeded().documents()
}

fn id(mention: &Mention) -> &str {
    assert!(!mention.link.is_pending());
    mention.link.link().map_or("NIL", |link| &link.id)
}

/// The link of each document's last mention.
fn last_links(documents: &[Document]) -> Vec<&str> {
    documents.iter().map(|document| id(document.mentions.last().unwrap())).collect()
}
