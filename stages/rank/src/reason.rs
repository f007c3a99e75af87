//! Says why a candidate won or lost.

use crate::{
    features::{GROUPS, Group, Row},
    network::Network,
};

/// A smaller difference in the logarithm of the odds decides nothing.
const DECISIVE: f32 = 0.3;

pub(crate) const BORN_TOO_LATE: &str = "born too late";
pub(crate) const TOO_DOUBTFUL: &str = "below the minimum confidence";
pub(crate) const NONE_CERTAIN: &str = "no entity reached the minimum confidence";
pub(crate) const CORRECTED: &str = "set by a correction";
pub(crate) const ADDED: &str = "added by a correction";
pub(crate) const OVERRULED: &str = "overruled by a correction";

/// A reason for each of `rows`, which are two or more, the winner first: the kind of evidence that parts it most from
/// the winner, or the winner from the runner-up.
pub(crate) fn of(network: &Network, rows: &[&Row], nil_won: bool) -> Vec<String> {
    let contributions: Vec<_> = rows.iter().map(|row| network.contributions(row)).collect();
    let decisive = |loser: usize| {
        let leads = GROUPS
            .iter()
            .zip(contributions[0])
            .zip(contributions[loser])
            .map(|((group, won), lost)| (group, won - lost));
        let leads = leads.filter(|&(&group, lead)| group != Group::Mention && lead >= DECISIVE);
        leads.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(group, _)| format!("{group:?}").to_lowercase())
    };
    let reason = |at: usize| match (at, decisive(at.max(1))) {
        (0, Some(group)) => format!("won on {group}"),
        (_, Some(group)) => format!("lost on {group}"),
        (0, None) if nil_won => "won as too little speaks for an entity".to_owned(),
        (_, None) if nil_won => "lost as too little speaks for it".to_owned(),
        (0, None) => "won narrowly".to_owned(),
        (_, None) => "lost narrowly".to_owned(),
    };
    (0..rows.len()).map(reason).collect()
}
