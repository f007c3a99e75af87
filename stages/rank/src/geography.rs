//! Where things are.

use dateline_kb::{Entity, KbError, Kind, KnowledgeBase};

const EARTH_RADIUS_KM: f32 = 6371.0;
/// Within this many kilometres, nearer says little more.
const NEARBY_KM: f32 = 20.0;
/// The countries whose papers of the last two centuries were often in a language.
const HOMES: [(&str, &str); 8] = [
    ("de", "DE AT CH LU LI"),
    ("fr", "FR CH BE LU MC"),
    ("en", "US GB IE CA AU NZ"),
    ("nl", "NL BE"),
    ("it", "IT CH"),
    ("es", "ES MX AR"),
    ("fi", "FI"),
    ("sv", "SE FI"),
];

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Site {
    /// On the unit sphere.
    pub point: Option<[f32; 3]>,
    pub country: Option<[u8; 2]>,
}

impl Site {
    pub fn of(entity: &Entity<&str>) -> Self {
        let point = entity.position.map(|(lat, lon)| {
            let ((z, radius), (y, x)) = (lat.to_radians().sin_cos(), lon.to_radians().sin_cos());
            [radius * x, radius * y, z]
        });
        Self { point, country: entity.country.as_bytes().try_into().ok() }
    }

    /// The place of publication: the entity with that id, or else the best-known place of that name.
    pub fn of_publication(place: Option<&str>, kb: &KnowledgeBase) -> Result<Self, KbError> {
        let Some(place) = place else { return Ok(Self::default()) };
        if let Some(entity) = kb.entity(place)? {
            return Ok(Self::of(&entity));
        }
        let hits = kb.lookup(place)?;
        let places =
            hits.iter().filter_map(|hit| hit.entity.as_ref()).filter(|entity| entity.kind == Some(Kind::Place));
        let best =
            places.max_by_key(|entity| (entity.position.is_some(), entity.links, entity.sitelinks, entity.population));
        Ok(best.map(Self::of).unwrap_or_default())
    }

    /// From 1 for the same spot to 0 for the antipodes, by the logarithm of the distance.
    pub fn closeness(&self, other: &Self) -> Option<f32> {
        let chord = self.point?.iter().zip(other.point?).map(|(a, b)| (a - b) * (a - b)).sum::<f32>().sqrt();
        Some(1.0 - (chord * EARTH_RADIUS_KM / NEARBY_KM).ln_1p() / (2.0 * EARTH_RADIUS_KM / NEARBY_KM).ln_1p())
    }

    pub fn shares_country(&self, other: &Self) -> Option<bool> {
        Some(self.country? == other.country?)
    }

    pub fn speaks(&self, language: Option<&str>) -> Option<bool> {
        let (country, (_, homes)) = (self.country?, HOMES.iter().find(|(tag, _)| Some(*tag) == language)?);
        Some(homes.split(' ').any(|home| home.as_bytes() == country))
    }
}
