//! Recipes that the command line changes one setting at a time.

use anyhow::{Context, Result, bail, ensure};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

/// A flat table of settings.
pub trait Settings: Serialize + DeserializeOwned {
    /// Fails on a value that training cannot work with.
    fn check(&self) -> Result<()>;

    /// The recipe after each `NAME=VALUE` in turn.
    fn with(mut self, changes: &[String]) -> Result<Self> {
        for change in changes {
            let (name, value) = change.split_once('=').with_context(|| format!("`{change}` is not NAME=VALUE"))?;
            let Value::Object(mut table) = serde_json::to_value(&self)? else { bail!("the recipe is not a table") };
            let name = name.trim().to_lowercase().replace('-', "_");
            let Some(place) = table.get_mut(&name) else {
                let names = Vec::from_iter(table.keys().map(String::as_str)).join(", ");
                bail!("`{name}` is not a setting\nhelp: the settings are {names}");
            };
            let value = value.trim().to_lowercase();
            *place = value.parse::<Value>().or_else(|_| value.parse::<f64>().map(Value::from)).unwrap_or(value.into());
            self = serde_json::from_value(table.into()).with_context(|| format!("`{change}`"))?;
        }
        self.check()?;
        Ok(self)
    }
}

pub fn ensure_share(name: &str, value: f64) -> Result<()> {
    ensure!((0.0..=1.0).contains(&value), "`{name}` is {value}, and must lie between 0 and 1");
    Ok(())
}
