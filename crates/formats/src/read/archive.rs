//! Zip and tar deliveries. One pass finds the METS files, and a second reads the members as they come.
//!
//! Nothing is unpacked to disk but the pages of an issue that is still waiting for others.

mod held;
mod members;

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use held::Held;
use members::Archive;

use super::{
    address::SCANS,
    detect::{Kind, Stream, detect},
    file::{Input, has_suffix, peek_issue},
    issue::{self, Role},
    run::{Closed, Halt, Run},
    unpack::{Budget, too_deep, too_dense},
};
use crate::{ReadError, limits};

/// What the first pass found.
#[derive(Default)]
struct Survey {
    /// The METS file that each member belongs to, by its position among the members.
    owners: HashMap<PathBuf, (usize, Role)>,
    /// For each METS file, its path and the position of the last member that it needs.
    issues: BTreeMap<usize, (PathBuf, usize)>,
    scans: Held,
}

impl Run<'_> {
    pub fn archive(&mut self, kind: Kind, mut content: Stream, input: &Input, budget: Budget) -> Result<(), Halt> {
        let depth = input.packed.as_ref().map_or(0, |(_, depth)| *depth) + 1;
        if depth > limits::WRAPPINGS {
            return Err(too_deep().into());
        }
        let is_zip = kind == Kind::Zip;
        let file = match input.path {
            Some(path) if !is_zip || detect(File::open(path)?)?.0 == Kind::Zip => File::open(path)?,
            // A pipe or a member of another archive cannot be read twice.
            _ => {
                let mut copy = tempfile::tempfile()?;
                io::copy(&mut content, &mut copy)?;
                copy
            }
        };
        let (archive, found) = (Archive { file, is_zip, budget, is_outermost: depth == 1 }, self.found);
        let survey = archive.survey(self.options.keep_scans)?;
        let inner =
            Input { path: None, in_delivery: true, packed: Some((archive.budget.clone(), depth)), ..input.clone() };
        self.members(&archive, survey, &inner)?;
        if input.in_delivery { Ok(()) } else { self.require_found(found) }
    }

    fn members(&mut self, archive: &Archive, survey: Survey, outer: &Input) -> Result<(), Halt> {
        let Survey { owners, issues, scans } = survey;
        let mut waiting: BTreeMap<_, _> = issues.iter().map(|(&own, (path, last))| ((*last, own), path)).collect();
        let (mut held, mut open) = (Held::default(), HashSet::new());
        let read = |run: &mut Self, held: &Held, path: &Path, content: &mut dyn Read| {
            let (origin, folder) = (outer.origin.join(path), path.parent().unwrap_or(path));
            let neighbours =
                &|relative: &Path| held.open(&folder.join(relative)).or_else(|_| scans.open(&folder.join(relative)));
            run.attempt(&origin, |run| run.file(content, &Input { origin: &origin, neighbours, ..outer.clone() }))
        };
        // Reads the issues whose last member lies at or before `position`.
        let mut release = |run: &mut Self, held: &mut Held, open: &mut HashSet<usize>, position| {
            while let Some(entry) = waiting.first_entry().filter(|entry| entry.key().0 <= position) {
                let ((_, own), path) = entry.remove_entry();
                held.open(path).map_or(Ok(()), |mut content| read(run, held, path, &mut content))?;
                open.remove(&own);
            }
            if open.is_empty() {
                *held = Held::default();
            }
            Ok::<_, Closed>(())
        };
        let outcome = archive.visit(&mut |position, path, content| {
            let owner = owners.get(path).copied().or(issues.contains_key(&position).then_some((position, Role::Page)));
            match (content, owner) {
                (_, Some((_, Role::Other))) => self.passed_over.raise(),
                (Err(error), _) => self.report(error, &outer.origin.join(path))?,
                (Ok(content), Some((issue, _))) => {
                    open.insert(issue);
                    self.attempt(&outer.origin.join(path), |_| Ok(held.keep(path, content)?))?;
                }
                (Ok(content), None) => read(self, &held, path, content)?,
            }
            Ok(release(self, &mut held, &mut open, position)?)
        });
        release(self, &mut held, &mut open, usize::MAX)?;
        outcome
    }
}

impl Archive {
    fn survey(&self, keep_scans: bool) -> Result<Survey, ReadError> {
        let (mut survey, mut positions) = (Survey::default(), HashMap::new());
        let outcome = self.visit(&mut |position, path, content| {
            positions.insert(blake3::hash(path.as_os_str().as_encoded_bytes()), position);
            let (Ok(content), Some(folder)) = (content, path.parent()) else { return Ok(()) };
            if keep_scans && has_suffix(&path.to_string_lossy(), &SCANS) {
                // A page is shown without a scan that cannot be read.
                let _ = survey.scans.keep(path, content);
            } else if let Some(issue) = peek_issue(content, &self.budget) {
                let is_page = |page: &Path| survey.owners.get(page).is_some_and(|(_, role)| *role == Role::Page);
                if issue::is_taken(&issue, folder, is_page) {
                    survey.owners.insert(path.to_owned(), (position, Role::Other));
                } else {
                    let files = issue::files(&issue, folder).filter(|(file, _)| file != path);
                    survey.owners.extend(files.map(|(file, role)| (file, (position, role))));
                    survey.issues.insert(position, (path.to_owned(), position));
                }
            }
            Ok(())
        });
        // Any other failure is met again in the second pass, after the members that come before it.
        if outcome.is_err() && self.budget.is_spent() {
            return Err(too_dense());
        }
        survey.owners.retain(|path, (issue, role)| {
            let position = positions.get(&blake3::hash(path.as_os_str().as_encoded_bytes()));
            if let (Some(&position), Role::Page, Some((_, last))) = (position, role, survey.issues.get_mut(issue)) {
                *last = position.max(*last);
            }
            position.is_some()
        });
        Ok(survey)
    }
}
