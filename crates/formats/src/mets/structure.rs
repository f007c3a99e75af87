//! Reads the files, the structural maps and the links between them, from METS 1 or 2.

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
};

use super::{Area, Article, Description, Issue, PageFile};
use crate::{sheet::coordinate, xml::Element};

/// The types of division that become a document.
const GENRES: [&str; 8] =
    ["article", "advert", "advertisement", "obituary", "death_notice", "weather", "letter", "chapter"];

type ById<'a, T> = HashMap<Cow<'a, str>, T>;

struct File {
    address: String,
    is_text: bool,
    /// Whether its group is said to hold the full text.
    is_preferred: bool,
}

struct Maps<'a> {
    descriptions: ById<'a, Description>,
    divisions: ById<'a, Element<'a>>,
    /// The physical divisions that `structLink` ties to each logical one.
    links: ById<'a, Vec<Cow<'a, str>>>,
}

impl Issue {
    pub fn read(root: Element) -> Self {
        let maps: Vec<_> = root.descendants().filter(|element| element.is("structMap")).collect();
        let divisions = || maps.iter().flat_map(|map| map.descendants()).filter(|element| element.is("div"));
        let sections = root.descendants().filter(|element| element.is("dmdSec") || element.is("md"));
        let mut index = Maps {
            descriptions: sections.filter_map(|it| Some((it.attribute("ID")?, Description::read(it)))).collect(),
            divisions: divisions().filter_map(|division| Some((division.attribute("ID")?, division))).collect(),
            links: links(root),
        };
        let (logical, physical): (Vec<_>, Vec<_>) = maps.iter().partition(|map| is_of_type(**map, &["logical"]));

        let mut issue = Self { persistent_id: persistent_id(root), ..Self::default() };
        // The issue is described on the way down to it. What is said lower down is said more exactly.
        for map in physical.iter().chain(&logical) {
            let mut outer = *map;
            while let Some(division) = only_division(outer).filter(|&it| !is_of_type(it, &GENRES) && !is_part(it)) {
                let (inner, host) = (index.describe(division), issue.description.title.take());
                issue.description = Description { host: inner.host.clone().or(host), ..inner }.or(&issue.description);
                outer = division;
            }
        }
        let labelled = || root.attribute("LABEL").and_then(|label| crate::read::date_in_path(&label));
        issue.description.date = issue.description.date.or_else(labelled);
        maps.iter().for_each(|&map| index.find_articles(map, &mut issue.articles));

        issue.pages = pages(&files(root), physical.into_iter().flat_map(Element::descendants), &issue.articles);
        issue
    }
}

fn is_of_type(element: Element, types: &[&str]) -> bool {
    element.attribute("TYPE").is_some_and(|own| types.iter().any(|name| name.eq_ignore_ascii_case(&own)))
}

fn is_part(division: Element) -> bool {
    is_of_type(division, &["page", "np:page", "content", "section", "title_section"])
}

fn only_division(parent: Element) -> Option<Element> {
    let mut divisions = parent.children().filter(|child| child.is("div"));
    divisions.next().filter(|_| divisions.next().is_none())
}

fn persistent_id(root: Element) -> Option<String> {
    let id = root.attribute("OBJID")?;
    // Other values are shared: all issues of the Library of Congress have the same URN.
    let schemes = ["ark:/", "urn:nbn:", "urn:uuid:", "doi.org/", "hdl.handle.net/"];
    schemes.iter().any(|scheme| id.contains(scheme)).then(|| id.into_owned())
}

fn links(root: Element<'_>) -> ById<'_, Vec<Cow<'_, str>>> {
    let mut links = ById::<Vec<_>>::new();
    for link in root.child("structLink").into_iter().flat_map(Element::children) {
        let located =
            link.children().filter_map(|it| Some(it.attribute("href")?.trim_start_matches('#').to_owned().into()));
        let mut ends = link.attributes(["from", "to"]).into_iter().flatten().chain(located);
        if let Some(logical) = ends.next() {
            links.entry(logical).or_default().extend(ends);
        }
    }
    links
}

impl Maps<'_> {
    fn describe(&self, division: Element) -> Description {
        let [ids, newer_ids] = division.attributes(["DMDID", "MDID"]);
        let ids = ids.or(newer_ids).unwrap_or_default();
        ids.split_whitespace().filter_map(|id| self.descriptions.get(id)).fold(Description::default(), Description::or)
    }

    fn find_articles(&mut self, parent: Element, articles: &mut Vec<Article>) {
        for division in parent.children().filter(|child| child.is("div")) {
            if is_of_type(division, &GENRES) {
                let [id, genre, label] = division.attributes(["ID", "TYPE", "LABEL"]);
                let mut description = self.describe(division);
                description.title = description.title.or(label.map(Cow::into_owned));
                let mut areas = Vec::new();
                self.find_areas(division, &mut areas);
                let id = id.map_or_else(|| format!("article-{}", articles.len() + 1), Cow::into_owned);
                articles.push(Article { id, genre: genre.unwrap_or_default().to_lowercase(), description, areas });
            }
            self.find_articles(division, articles);
        }
    }

    /// Follows both ways of tying an article to its text. An article inside it keeps its own.
    fn find_areas(&mut self, element: Element, areas: &mut Vec<Area>) {
        areas.extend(area(element));
        for id in element.attribute("ID").and_then(|id| self.links.remove(&*id)).unwrap_or_default() {
            // A link to a whole page says where an article is, and not which words are its own.
            let target = self
                .divisions
                .remove(&*id)
                .filter(|&target| !is_part(target) && !is_of_type(target, &["physSequence"]));
            areas.extend(target.into_iter().flat_map(Element::descendants).filter_map(area));
        }
        for child in element.children().filter(|&child| !(child.is("div") && is_of_type(child, &GENRES))) {
            self.find_areas(child, areas);
        }
    }
}

fn area(element: Element) -> Option<Area> {
    let [file, begin, end, kind] = element.attributes(["FILEID", "BEGIN", "END", "BETYPE"]);
    let by_id = element.is("area") && kind.is_none_or(|kind| kind.eq_ignore_ascii_case("IDREF"));
    by_id.then_some(Area { file: file?.into_owned(), begin: begin?.into_owned(), end: end.map(Cow::into_owned) })
}

fn files(root: Element) -> Vec<(String, File)> {
    let section = root.child("fileSec");
    let groups = section.into_iter().chain(section.into_iter().flat_map(Element::descendants));
    let file = |group: Element, file: Element| {
        let [id, media_type, own_use] = file.attributes(["ID", "MIMETYPE", "USE"]);
        let mut addresses =
            file.children().filter_map(|it| it.attributes(["href", "LOCREF"]).into_iter().flatten().next());
        let first = addresses.next()?;
        let address = addresses
            .find(|address| !address.starts_with("http"))
            .filter(|_| first.starts_with("http"))
            .unwrap_or(first);
        let (name, media_type) = (address.to_lowercase(), media_type.unwrap_or_default());
        let is_text =
            [".xml", ".hocr", ".html", ".alto"].iter().any(|suffix| name.trim_end_matches(".gz").ends_with(suffix))
                || ["xml", "hocr"].iter().any(|kind| media_type.contains(kind));
        let purpose = own_use.or_else(|| group.attribute("USE")).unwrap_or_default().to_lowercase();
        let is_preferred = purpose == "ocr" || purpose.contains("text") || purpose.contains("alto");
        Some((id?.into_owned(), File { address: address.into_owned(), is_text, is_preferred }))
    };
    groups.flat_map(|group| group.children().filter(|it| it.is("file")).filter_map(move |it| file(group, it))).collect()
}

/// A page is a division that points to OCR. Of several versions, the one that the articles point to is read.
fn pages<'a>(
    files: &[(String, File)],
    physical: impl Iterator<Item = Element<'a>>,
    articles: &[Article],
) -> Vec<PageFile> {
    let by_id: HashMap<_, _> = files.iter().map(|(id, file)| (id.as_str(), file)).collect();
    let cited: HashSet<_> = articles.iter().flat_map(|article| &article.areas).map(|area| area.file.as_str()).collect();
    let (mut pages, mut seen) = (Vec::new(), HashSet::new());
    for division in physical.filter(|element| element.is("div")) {
        let pointers = division
            .children()
            .filter(|child| child.is("fptr"))
            .flat_map(|it| [it].into_iter().chain(it.descendants()));
        let own: Vec<_> = pointers.filter_map(|pointer| by_id.get_key_value(&*pointer.attribute("FILEID")?)).collect();
        let texts = own.iter().filter(|(_, file)| file.is_text);
        if let Some(&(&id, file)) = texts.max_by_key(|(id, file)| (cited.contains(*id), file.is_preferred))
            && !seen.contains(id)
        {
            seen.extend(own.iter().map(|&(&id, _)| id));
            let others = own.iter().filter(|&&(&other, _)| other != id).map(|(_, file)| file.address.clone()).collect();
            let order = division.attribute("ORDER").and_then(|order| coordinate(&order));
            pages.push((order, PageFile { id: id.to_owned(), address: file.address.clone(), others }));
        }
    }
    if pages.iter().all(|(order, _)| order.is_some()) {
        pages.sort_by_key(|&(order, _)| order);
    }
    let unmapped = files.iter().filter(|(id, file)| {
        file.is_text
            && !seen.contains(id.as_str())
            && (cited.contains(id.as_str()) || seen.is_empty() && file.is_preferred)
    });
    let unmapped =
        unmapped.map(|(id, file)| PageFile { id: id.clone(), address: file.address.clone(), others: Vec::new() });
    pages.into_iter().map(|(_, page)| page).chain(unmapped).collect()
}
