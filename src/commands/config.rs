//! Lets every flag also come from a `DATELINE_*` variable or a TOML file. A flag beats a variable, which beats the file.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use clap::{Arg, ArgAction, Command, builder::BoolishValueParser, value_parser};
use toml::{Table, Value};

const CONFIG: &str = "config";

/// Adds `--config` and the variables to `command`, and makes the values in the chosen file its defaults.
pub fn apply(command: Command) -> Result<Command> {
    let config = Arg::new(CONFIG)
        .long(CONFIG)
        .global(true)
        .value_name("FILE")
        .value_parser(value_parser!(PathBuf))
        .help_heading("Settings")
        .help("A TOML file of flags and their values; DATELINE_* variables, such as DATELINE_KB, set flags too");
    let command = with_variables(command.arg(config));

    // Flags that the file supplies are still missing on this first reading.
    let early = command.clone().ignore_errors(true).try_get_matches().unwrap_or_default();
    let Ok(Some(path)) = early.try_get_one::<PathBuf>(CONFIG) else { return Ok(command) };
    with_file(command, path).with_context(|| path.display().to_string())
}

fn with_variables(command: Command) -> Command {
    let with_variable = |arg: Arg| {
        let Some(long) = arg.get_long() else { return arg };
        let name = format!("DATELINE_{}", long.to_uppercase().replace('-', "_"));
        // Compose files and shell scripts set a variable to nothing to leave it unset.
        if std::env::var_os(&name).is_none_or(|value| value.is_empty()) {
            return arg;
        }
        let arg = arg.env(name).hide_env(true);
        if matches!(arg.get_action(), ArgAction::SetTrue) { arg.value_parser(BoolishValueParser::new()) } else { arg }
    };
    command.mut_args(with_variable).mut_subcommands(with_variables)
}

fn with_file(command: Command, path: &Path) -> Result<Command> {
    let text = fs::read_to_string(path)?;
    // The parser's own message quotes the line, which may hold a password.
    let table = text.parse().map_err(|error: toml::de::Error| {
        let line = error.span().map_or(0, |span| text[..span.start].matches('\n').count()) + 1;
        anyhow::anyhow!("line {line}: {}", error.message())
    })?;
    with_defaults(command, &table)
}

/// A key sets that flag wherever it exists. A table named after a subcommand sets flags for that one alone.
fn with_defaults(mut command: Command, table: &Table) -> Result<Command> {
    let (tables, keys): (Vec<_>, Vec<_>) = table.iter().partition(|(_, value)| value.is_table());
    for (key, value) in keys {
        let long = key.replace('_', "-");
        if !has_flag(&command, &long) {
            bail!("`{key}` is not a flag of `{0}`\nhelp: `{0} --help` lists them", command.get_name());
        }
        let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        command = with_default(command, &long, &values.iter().map(as_typed).collect::<Vec<_>>());
    }
    for (name, table) in tables.into_iter().filter_map(|(name, value)| Some((name, value.as_table()?))) {
        let subcommand = command.find_subcommand_mut(name).with_context(|| format!("[{name}] is not a subcommand"))?;
        *subcommand = with_defaults(subcommand.clone(), table)?;
    }
    Ok(command)
}

fn has_flag(command: &Command, long: &str) -> bool {
    command.get_arguments().any(|arg| arg.get_long() == Some(long))
        || command.get_subcommands().any(|subcommand| has_flag(subcommand, long))
}

fn with_default(command: Command, long: &str, values: &[String]) -> Command {
    let set = |arg: Arg| match arg.get_long() == Some(long) {
        true => arg.required(false).default_values(values.to_vec()).hide_default_value(true),
        false => arg,
    };
    command.mut_args(set).mut_subcommands(|subcommand| with_default(subcommand, long, values))
}

/// The value as it would stand on the command line.
fn as_typed(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Datetime(date) => date.to_string(),
        other => other.to_string(),
    }
}
