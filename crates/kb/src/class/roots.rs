//! The classes that give their instances a kind. Common subclasses are listed too, for dumps cut down to a few items.

use std::{collections::HashMap, sync::LazyLock};

use super::Class;
use crate::Kind::{self, Organization, Other, Person, Place};

pub(super) struct Root {
    pub kind: Kind,
    pub subkind: &'static str,
    /// Whether newspapers name its instances as people, places, organisations or media.
    pub is_wanted: bool,
    items: &'static [u32],
    dbpedia: &'static [&'static str],
}

const fn root(kind: Kind, subkind: &'static str, items: &'static [u32], dbpedia: &'static [&'static str]) -> Root {
    Root { kind, subkind, is_wanted: true, items, dbpedia }
}

const fn unwanted(items: &'static [u32], dbpedia: &'static [&'static str]) -> Root {
    Root { is_wanted: false, ..root(Other, "", items, dbpedia) }
}

/// Where an entity has several, the first counts: a country is also an organisation, and a university also a place.
pub(super) static ROOTS: &[Root] = &[
    // Wikimedia's disambiguation pages, categories, templates, lists and other internal items.
    unwanted(&[4167410, 4167836, 11266439, 13406463, 17442446], &[]),
    // Humans, biblical figures, and humans who may be legends.
    root(Person, "", &[5, 20643955, 21070568], &["Person"]),
    root(Person, "fictional character", &[95074, 15632617, 178885], &["FictionalCharacter", "Deity"]),
    root(Place, "continent", &[5107], &["Continent"]),
    root(Place, "country", &[6256, 3624078], &["Country"]),
    // Cities, capitals, big cities, cities in the United States, and towns in Germany.
    root(Place, "city", &[515, 5119, 1549591, 1093829, 42744322], &["City"]),
    root(Place, "town", &[3957], &["Town"]),
    // Municipalities, and those of France, Germany, Italy, Switzerland, Austria, Belgium, Spain and the Netherlands.
    root(
        Place,
        "municipality",
        &[15284, 484170, 262166, 747074, 70208, 667509, 493522, 2074737, 2039348],
        &["Municipality"],
    ),
    root(Place, "village", &[532, 5084], &["Village"]),
    root(Place, "settlement", &[486972], &["Settlement"]),
    root(Place, "historical country", &[3024240, 417175, 48349], &["HistoricalCountry"]),
    // Administrative territories, first-level ones, federated states, US and German states, cantons, departments,
    // provinces and historical regions.
    root(
        Place,
        "region",
        &[56061, 10864048, 107390, 35657, 1221156, 23058, 6465, 34876, 1620908],
        &["AdministrativeRegion", "Region"],
    ),
    root(Place, "river", &[4022, 355304, 573344], &["River", "Stream"]),
    root(Place, "lake", &[23397], &["Lake"]),
    root(Place, "sea", &[165, 9430], &["Sea", "Ocean"]),
    root(Place, "body of water", &[15324], &["BodyOfWater"]),
    root(Place, "mountain", &[8502, 46831], &["Mountain", "MountainRange"]),
    root(Place, "valley", &[39816], &["Valley"]),
    root(Place, "island", &[23442], &["Island"]),
    root(Other, "periodical", &[11032, 1002697, 41298], &["Newspaper", "Magazine", "PeriodicalLiterature"]),
    root(Organization, "news agency", &[192283], &[]),
    root(Organization, "party", &[7278], &["PoliticalParty"]),
    root(Organization, "company", &[4830453, 783794], &["Company"]),
    // Organisations, international ones, governments, agencies, legislatures, military units, universities and clubs.
    root(
        Organization,
        "",
        &[43229, 484652, 7188, 327333, 11204, 176799, 3918, 476028],
        &["Organisation", "EducationalInstitution", "University", "MilitaryUnit", "SportsTeam", "SoccerClub", "Band"],
    ),
    root(Place, "street", &[79007, 34442, 174782], &["Road", "Street"]),
    root(Place, "building", &[41176, 811979, 33506], &["Building", "ArchitecturalStructure"]),
    root(Other, "ship", &[11446], &["Ship"]),
    // Wars, battles and treaties.
    root(Other, "event", &[198, 178561, 131569], &["MilitaryConflict", "Treaty"]),
    root(Other, "doctrine", &[7257], &["Ideology"]),
    // Literary works, and works for the musical stage.
    root(Other, "work", &[7725634, 58483083], &["Book", "Play", "Opera"]),
    // Locations, geographical features, regions and landforms.
    root(Place, "", &[2221906, 618123, 82794, 271669], &["Place", "Location", "PopulatedPlace", "NaturalPlace"]),
    // Articles, taxa, genes, proteins, chemicals, stars, family and given names, films, albums, works and events.
    unwanted(
        &[13442814, 16521, 7187, 8054, 11173, 113145171, 6999, 523, 101352, 202444, 11424, 482994, 386724, 1190554],
        &["Species", "Work", "Event", "CelestialBody", "ChemicalSubstance", "Name", "TimePeriod"],
    ),
];

pub(super) fn position(class: Class) -> Option<usize> {
    static POSITIONS: LazyLock<HashMap<Class, usize>> = LazyLock::new(|| {
        let classes = |root: &'static Root| {
            root.items.iter().copied().map(Class::item).chain(root.dbpedia.iter().copied().map(Class::dbpedia))
        };
        ROOTS.iter().zip(0..).flat_map(|(root, position)| classes(root).map(move |class| (class, position))).collect()
    });
    POSITIONS.get(&class).copied()
}
