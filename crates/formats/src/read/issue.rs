//! Reads the pages that a METS file names, and hands on its articles.

use std::path::{Path, PathBuf};

use super::{
    address,
    detect::Kind,
    file::{Input, unreadable},
    run::{Halt, Run},
};
use crate::{
    ReadError, limits,
    mets::{Issue, PageFile},
    sheet::Sheet,
};

/// What a METS file makes of another file of its delivery.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Page,
    /// An image of a page, or another version of its text.
    Other,
}

/// The paths under `folder` at which the issue's files may lie.
pub(super) fn files(issue: &Issue, folder: &Path) -> impl Iterator<Item = (PathBuf, Role)> {
    let others = issue.pages.iter().flat_map(|page| &page.others).map(|address| (address, Role::Other));
    let addresses = others.chain(issue.pages.iter().map(|page| (&page.address, Role::Page)));
    addresses
        .flat_map(move |(address, role)| address::paths(address).into_iter().map(move |path| (folder.join(path), role)))
}

/// Whether all its pages belong to another METS file already, as when a delivery holds a signed copy.
pub(super) fn is_taken(issue: &Issue, folder: &Path, taken: impl Fn(&Path) -> bool) -> bool {
    !issue.pages.is_empty()
        && files(issue, folder).filter(|(_, role)| *role == Role::Page).all(|(path, _)| taken(&path))
}

impl Run<'_> {
    pub fn issue(&mut self, issue: &Issue, input: &Input) -> Result<(), Halt> {
        if issue.pages.is_empty() && input.in_delivery {
            self.passed_over.raise();
            return Ok(());
        } else if issue.pages.is_empty() {
            return Err(ReadError::new(
                "the METS file names no OCR page",
                "give the METS file of an issue, or its folder",
            )
            .into());
        }
        let (origin, id) = (input.origin, issue.persistent_id.clone().unwrap_or_else(|| self.id(input.origin)));
        let help = "if this is one issue delivered twice, leave a copy out; otherwise give each its own OBJID";
        let explain =
            |error| if issue.persistent_id.is_some() { ReadError { help: help.to_owned(), ..error } } else { error };
        if !self.claim(&id, &origin.shown).map_err(explain)? {
            return Ok(());
        }
        let (mut sheets, mut words) = (Vec::new(), 0);
        for page in &issue.pages {
            let sheet = self.page(page, input);
            if let Err(error) = &sheet {
                let place = error.line.map(|line| format!(", line {line}")).unwrap_or_default();
                let cause = format!("its page {}{place}: {}", page.address, error.cause);
                self.report(ReadError::new(cause, &error.help), origin)?;
            }
            words += sheet.as_ref().map_or(0, |sheet| sheet.tokens.len());
            limits::check_issue(words)?;
            sheets.push(sheet.ok());
        }
        let has_all_pages = sheets.iter().all(Option::is_some);
        let (documents, misfit) = issue.assemble(&id, sheets);
        let whole_issue = has_all_pages && misfit.is_none();
        misfit.map_or(Ok(()), |error| self.report(error, origin))?;
        for (mut document, number) in documents.into_iter().zip(1..) {
            // Some producers give two divisions one id.
            if self.seen.get(&document.id)?.is_some() {
                document.id = format!("{}-{number}", document.id);
            }
            document.provenance.whole_issue = whole_issue;
            if self.claim(&document.id, &origin.shown)? {
                self.deliver(document, origin)?;
            }
        }
        Ok(())
    }

    fn page(&mut self, page: &PageFile, issue: &Input) -> Result<Sheet, ReadError> {
        let (path, content) = address::open(&page.address, issue.neighbours)?;
        let input = Input { origin: &issue.origin.parent().join(&path), ..issue.clone() };
        self.claim(&self.id(input.origin), &input.origin.shown)?;
        let images = [&page.others[..], std::slice::from_ref(&page.address)].concat();
        match input.unpack(content)? {
            (Kind::Layout(layout), content, _) => self.sheet(layout, content, &input, &images),
            (other, ..) => Err(unreadable(&other)),
        }
    }
}
