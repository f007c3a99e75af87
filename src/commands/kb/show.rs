//! `dateline kb info` and `dateline kb lookup`.

use std::{
    cmp::Reverse,
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::Result;
use dateline_document::Spelling;
use dateline_kb::{Entity, Hit, KnowledgeBase, Selection, sparql::Endpoints};
use serde_json::json;

use crate::commands::sparql::SparqlArgs;

#[derive(clap::Args)]
struct Choice {
    /// The knowledge base's folder [default: the embedded starter]
    #[arg(long, value_name = "DIR")]
    kb: Option<PathBuf>,
    /// Write JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct InfoArgs {
    /// The same as --kb
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    #[command(flatten)]
    choice: Choice,
}

#[derive(clap::Args)]
pub struct LookupArgs {
    /// A name in any spelling, or an id
    #[arg(required = true)]
    name: Vec<String>,
    /// Show labels in this language
    #[arg(long, value_name = "L", value_parser = crate::commands::options::language)]
    language: Option<String>,
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    sparql: SparqlArgs,
}

fn open(folder: Option<PathBuf>) -> Result<KnowledgeBase> {
    folder.map_or_else(dateline::bundled::starter, |folder| Ok(KnowledgeBase::open(folder)?))
}

pub fn info(args: InfoArgs) -> Result<ExitCode> {
    let kb = open(args.folder.or(args.choice.kb))?;
    kb.verify()?;
    let (info, mut output) = (kb.info(), io::stdout().lock());
    if args.choice.json {
        let mut fields = json!(info);
        (fields["id"], fields["format"], fields["bytes"]) =
            (json!(kb.id()), json!(KnowledgeBase::FORMAT), json!(kb.size()));
        writeln!(output, "{fields}")?;
        return Ok(ExitCode::SUCCESS);
    }
    let lines = [
        ("id", kb.id().to_owned()),
        ("format", KnowledgeBase::FORMAT.to_string()),
        ("size", indicatif::DecimalBytes(kb.size() as u64).to_string()),
        ("ids", if info.wikidata { "Wikidata's" } else { "its own" }.to_owned()),
        ("entities", info.entities.to_string()),
        ("  persons", info.persons.to_string()),
        ("  places", info.places.to_string()),
        ("  organizations", info.organizations.to_string()),
        ("names", info.names.to_string()),
        ("corpus mentions", info.mentions.to_string()),
        ("Wikipedia links", info.anchors.to_string()),
        ("word vectors", info.vectors.clone().unwrap_or_else(|| "none".to_owned())),
        ("sources", info.sources.join(", ")),
    ];
    lines.iter().try_for_each(|(title, value)| writeln!(output, "{title:<16} {value}"))?;
    Ok(ExitCode::SUCCESS)
}

/// An entity, or NIL, with all its uses of a name.
struct Answer<'a> {
    entity: Option<Entity<&'a str>>,
    spelling: Spelling,
    count: u32,
    anchors: u32,
}

/// Exits with 1 if nothing is found, as `grep` does.
pub fn lookup(args: LookupArgs) -> Result<ExitCode> {
    let (name, remote) = (args.name.join(" "), args.sparql.remote());
    let (kb, entities);
    let (place, answers) = if remote.endpoints.is_empty() {
        kb = open(args.choice.kb)?;
        (kb.id(), answers(&kb, &name)?)
    } else {
        entities = ask(&Endpoints::new(&remote)?, &name, args.language.clone())?;
        ("the endpoints", entities.iter().map(|entity| Answer::plain(entity.view())).collect())
    };
    if answers.is_empty() {
        eprintln!("no entity in {place} has the name or the id `{}`", name.escape_debug());
        return Ok(ExitCode::FAILURE);
    }
    let total: f64 = answers.iter().map(Answer::uses).sum();
    let prior = |answer: &Answer<'_>| (total > 0.0).then(|| answer.uses() / total);
    let (language, mut output) = (args.language.as_deref(), io::stdout().lock());
    if args.choice.json {
        answers.iter().try_for_each(|answer| writeln!(output, "{}", answer.to_json(language, prior(answer))))?;
        return Ok(ExitCode::SUCCESS);
    }
    let titles = ["id", "label", "kind", "years", "country", "match", "p(e|m)", "description"].map(str::to_owned);
    let rows: Vec<_> =
        [titles].into_iter().chain(answers.iter().map(|answer| answer.to_row(language, prior(answer)))).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: [usize; 8] = std::array::from_fn(width);
    for row in &rows {
        let cells = row.iter().zip(widths).map(|(cell, width)| format!("{cell:<width$}  "));
        writeln!(output, "{}", cells.collect::<String>().replace(char::is_control, " ").trim_end())?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The entity with this id, else those with this name, else those with a name like it; the likeliest first.
fn answers<'a>(kb: &'a KnowledgeBase, name: &str) -> Result<Vec<Answer<'a>>> {
    if let Some(entity) = kb.entity(name)? {
        return Ok(vec![Answer::plain(entity)]);
    }
    let mut hits = kb.lookup(name)?;
    if hits.is_empty() {
        hits = kb.lookup_near(name)?;
    }
    let id = |hit: &Hit<'a>| hit.entity.as_ref().map(|entity| entity.id);
    hits.sort_by_key(|hit| (id(hit), hit.spelling));
    let answer = |uses: &[Hit<'a>]| Answer {
        entity: uses[0].entity.clone(),
        spelling: uses[0].spelling,
        count: uses.iter().map(|hit| hit.count).sum(),
        anchors: uses.iter().map(|hit| hit.anchors).sum(),
    };
    let mut answers: Vec<_> = hits.chunk_by(|a, b| id(a) == id(b)).map(answer).collect();
    answers.sort_by_key(|answer| {
        let fame = answer.entity.as_ref().map(|entity| (entity.sitelinks, entity.population));
        (Reverse(answer.uses() as u64), answer.spelling, Reverse(fame))
    });
    Ok(answers)
}

/// The endpoints' entities that have this id or exactly this name, the best known first.
fn ask(endpoints: &Endpoints, name: &str, language: Option<String>) -> Result<Vec<Entity>> {
    let languages: Vec<_> = language.into_iter().chain(Selection::default().languages).collect();
    let named = endpoints.named(name, &languages)?;
    let answer = endpoints.facts(named.iter().map(String::as_str).chain([name]), &languages)?;
    let mut entities: Vec<_> = answer.values().map(|facts| facts.entity.clone()).collect();
    entities.sort_by_cached_key(|entity| (Reverse(entity.sitelinks), entity.id.clone()));
    entities.dedup();
    Ok(entities)
}

impl<'a> Answer<'a> {
    fn plain(entity: Entity<&'a str>) -> Self {
        Self { entity: Some(entity), spelling: Spelling::Same, count: 0, anchors: 0 }
    }

    fn uses(&self) -> f64 {
        f64::from(self.count) + f64::from(self.anchors)
    }

    fn to_json(&self, language: Option<&str>, prior: Option<f64>) -> serde_json::Value {
        let Self { entity, spelling, count, anchors } = self;
        let mut fields = entity.as_ref().map_or_else(|| json!({"id": "NIL"}), |entity| json!(entity));
        if let Some(entity) = entity {
            fields["label"] = json!(entity.names.label(language));
        }
        fields["match"] = json!({"spelling": spelling, "count": count, "anchors": anchors, "prior": prior});
        fields
    }

    fn to_row(&self, language: Option<&str>, prior: Option<f64>) -> [String; 8] {
        let nil = Entity { id: "NIL", ..Entity::default() };
        let entity = self.entity.as_ref().unwrap_or(&nil);
        let year = |year: Option<i32>| year.map(|year| year.to_string()).unwrap_or_default();
        let years = entity.born.or(entity.died).map(|_| format!("{}..{}", year(entity.born), year(entity.died)));
        [
            entity.id.to_owned(),
            entity.names.label(language).to_owned(),
            entity.kind.map(|kind| kind.to_string()).unwrap_or_default(),
            years.unwrap_or_default(),
            entity.country.to_owned(),
            json!(self.spelling).as_str().unwrap_or_default().replace('_', " "),
            prior.map(|prior| format!("{prior:.2}")).unwrap_or_default(),
            if entity.description.is_empty() { entity.subkind } else { entity.description }.to_owned(),
        ]
    }
}
