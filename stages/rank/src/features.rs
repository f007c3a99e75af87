//! What the ranker sees of an answer. Every feature means the same in a small knowledge base and a full one, and is
//! zero where nothing is known.

use crate::class::CLASSES;

macro_rules! features {
    ($($group:ident: $($feature:ident $([$size:expr])?),+;)+) => {
        /// A kind of evidence. A record names the one that decided.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Group { $($group),+ }

        #[derive(Clone, Copy, Debug)]
        pub(crate) enum Feature { $($($feature),+),+ }

        pub(crate) const GROUPS: &[Group] = &[$(Group::$group),+];
        /// Each feature with its group and its number of inputs.
        const TABLE: &[(Feature, Group, usize)] = &[$($((Feature::$feature, Group::$group, [$($size,)? 1][0])),+),+];
    };
}

features! {
    Mention: IsEntity, IsNil, IsMissing, OtherGuidelines, Type[5], MentionClass[CLASSES], HasFineType, Doubt, Metonymic,
        Language[3], Year, Undated, Words, OneWord, Initials, Capitals, Noise, Repeated, NoFirmEntity;
    Name: Form[9], Spelling[5], Role[3], Distance, Edits, Short, ShortAndRespelt, SeveralWords, Coverage, NameRatio,
        SameName, Outmatched, FullName, Qualified[2];
    Prior: Counted, Count, Prior, FineTypeCount, FineTypePrior, LanguageCount, LanguagePrior, PeriodCount, PeriodPrior,
        CountIfRespelt, OtherTypesCount, Linked, Links, RivalCount;
    Popularity: Popularity, Famous, Share, BestKnown, BehindRival, Population, Names, FamousFullName, Described,
        DescribedRival, Rivals;
    Type: RightType[2], EntityType[4], EntityClass[CLASSES], RightClass[2];
    Lifetime: Unborn, Young, InLife, PastLife, Ended, YearsEnded, FamousInLife, FullNameInLife, ShareInLife,
        YearsFromSightings, SightedThen;
    Context: Attention, AttentionLead, Gloss;
    Geography: LanguageSpoken[2], Located, NearPublication, PublicationCountry[2], NearestPlace, NearPlaces, NearAdjacent,
        AdjacentCountry[2], CountryShare, CountryNamed[2];
    Coherence: SecondPass, OtherNamesVote, NeighbourInDescription, SameNameVote, Similarity, SimilarityLead, NilShare;
    Metonymy: LiteralProbability, LiteralLink, MetonymicType, MetonymicCount, MetonymicPrior, Authority[2];
}

/// Where each feature's inputs start; then their number.
const OFFSETS: [usize; TABLE.len() + 1] = {
    let (mut offsets, mut at) = ([0; TABLE.len() + 1], 0);
    while at < TABLE.len() {
        offsets[at + 1] = offsets[at] + TABLE[at].2;
        at += 1;
    }
    offsets
};
pub(crate) const INPUTS: usize = OFFSETS[TABLE.len()];

/// The inputs' names in the ranker's file, such as `Name.Form.2`.
pub(crate) fn input_names() -> impl Iterator<Item = String> {
    TABLE.iter().flat_map(|&(feature, group, size)| {
        (0..size).map(
            move |at| if size == 1 { format!("{group:?}.{feature:?}") } else { format!("{group:?}.{feature:?}.{at}") },
        )
    })
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Input {
    pub index: u16,
    pub group: Group,
    pub value: f32,
}

/// The inputs of one answer that are not zero.
#[derive(Clone, Debug, Default)]
pub(crate) struct Row(pub Vec<Input>);

impl Row {
    pub fn set(&mut self, feature: Feature, value: impl Into<f32>) {
        self.push(feature, 0, value.into());
    }

    /// Switches on one of a feature's inputs.
    pub fn pick(&mut self, feature: Feature, choice: Option<impl Into<usize>>) {
        if let Some(choice) = choice.map(Into::into).filter(|&choice| choice < TABLE[feature as usize].2) {
            self.push(feature, choice, 1.0);
        }
    }

    /// A record may hold any number, so values are bounded here.
    fn push(&mut self, feature: Feature, choice: usize, value: f32) {
        if value != 0.0 && value.is_finite() {
            let (index, group) = ((OFFSETS[feature as usize] + choice) as u16, TABLE[feature as usize].1);
            self.0.push(Input { index, group, value: value.clamp(-4.0, 4.0) });
        }
    }
}
