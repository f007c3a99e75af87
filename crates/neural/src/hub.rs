//! Downloads a checkpoint's files from the Hugging Face Hub, once.

use std::{env, path::PathBuf, time::Duration};

use anyhow::{Context, Result, anyhow};
use reqwest::{StatusCode, blocking::Client};

use crate::model::replace_file;

/// How long the Hub may be silent. A mirror may have to fetch a large file before it answers.
const SILENCE: Duration = Duration::from_mins(3);
/// How often a download that breaks off, or that the server fails, is tried again.
const RETRIES: usize = 2;

/// Whether `name` has the form `owner/repository`.
pub fn is_name(name: &str) -> bool {
    let is_plain = |part: &str| {
        part.starts_with(char::is_alphanumeric) && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    name.split_once('/').is_some_and(|(owner, repository)| is_plain(owner) && is_plain(repository))
}

/// Returns the folder that holds a copy of the repository `name`. For each item of `wanted`, it fetches the first set
/// of files that the repository has, unless one of the sets is there already.
///
/// Honours `HF_ENDPOINT` and `HF_TOKEN`, as the Hub's own clients do.
pub fn fetch(name: &str, wanted: &[&[&[&str]]]) -> Result<PathBuf> {
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cache")));
    let folder = cache.context("there is no home folder to keep downloads in")?.join("dateline/hub").join(name);
    let endpoint = env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".to_owned());

    let attempt = |file: &str| {
        let url = format!("{}/{name}/resolve/main/{file}", endpoint.trim_end_matches('/'));
        let mut request = Client::builder().user_agent("dateline").timeout(SILENCE).build()?.get(&url);
        if let Ok(token) = env::var("HF_TOKEN") {
            request = request.bearer_auth(token);
        }
        let mut response = request.send()?.error_for_status()?;
        eprintln!("fetching {file} of {name} into {}", folder.display());
        replace_file(&folder.join(file), |file| Ok(_ = std::io::copy(&mut response, file)?))
    };
    let status = |error: &anyhow::Error| error.downcast_ref().and_then(reqwest::Error::status);
    let is_absent = |error: &anyhow::Error| status(error) == Some(StatusCode::NOT_FOUND);
    let download = |file: &&str| {
        let is_refusal = |error: &anyhow::Error| status(error).is_some_and(|status| status.is_client_error());
        let retry = |error| if is_refusal(&error) { Err(error) } else { attempt(file) };
        (0..RETRIES).fold(attempt(file), |outcome, _| outcome.or_else(retry))
    };
    let is_here = |files: &&[&str]| files.iter().all(|file| folder.join(file).exists());
    for choices in wanted.iter().filter(|choices| !choices.iter().any(is_here)) {
        let mut outcomes = choices.iter().map(|files| files.iter().try_for_each(download));
        let outcome = outcomes.find(|outcome| !outcome.as_ref().is_err_and(is_absent));
        outcome.unwrap_or_else(|| Err(anyhow!("the Hub has no such file"))).with_context(|| {
            format!("`{name}` is not a folder, and its {} cannot be fetched from the Hugging Face Hub", choices[0][0])
        })?;
    }
    Ok(folder)
}
