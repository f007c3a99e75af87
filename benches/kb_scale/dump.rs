//! Makes up a Wikidata dump: half people, a third places, and organisations, with names that repeat as real ones do.

use std::io::{self, Write};

use rand::{RngExt, SeedableRng, rngs::SmallRng};

const ONSETS: &str = "b b br ch d d f fr g g gr h h j k k kl l l m m m n n p p r r s s s sch st t t tr v w w z";
const VOWELS: &str = "a a a e e e i i o o u au ei ou ü é";
const CODAS: &str = "- - - - - - l l n n r r s t m ck ng nd rt ss";
const ENDINGS: &str = "- - - - - - ach au berg burg dorf feld hausen heim ingen ville court ton ford ley";
const WORDS: &str = "painter politician writer officer composer village river church castle railway bank school \
                     German French Swiss English northern former royal industrial";
/// The classes of places and organisations start here. Each is four steps below a root.
const CLASSES: u64 = 2_000_000_000;
const CHAINS: u64 = 20_000;

pub struct World {
    parts: [Vec<&'static str>; 5],
    entities: u64,
}

pub struct Made {
    pub name: String,
    /// A HIPE type.
    pub kind: &'static str,
    class: u64,
}

impl World {
    pub fn new(entities: u64) -> Self {
        let split = |list: &'static str| list.split(' ').map(|part| part.trim_matches('-')).collect();
        Self { parts: [ONSETS, VOWELS, CODAS, ENDINGS, WORDS].map(split), entities }
    }

    fn pick(&self, list: usize, random: &mut SmallRng) -> &'static str {
        self.parts[list][random.random_range(0..self.parts[list].len())]
    }

    /// One of `stock` words of a family, the first ones far more often than the last.
    fn word(&self, family: u64, stock: u64, random: &mut SmallRng) -> String {
        let rank = (random.random::<f64>().powi(3) * stock as f64) as u64;
        let random = &mut SmallRng::seed_from_u64(family << 40 | rank);
        let syllables = 2 + usize::from(random.random_bool(0.3));
        let word: String = (0..3 * syllables).map(|part| self.pick(part % 3, random)).collect();
        word[..1].to_uppercase() + &word[1..]
    }

    pub fn entity(&self, number: u64) -> Made {
        let random = &mut SmallRng::seed_from_u64(number);
        let chain = CLASSES + 8 * random.random_range(0..CHAINS / 2);
        let (name, kind, class) = match number % 6 {
            0..3 => {
                (format!("{} {}", self.word(1, 20_000, random), self.word(2, self.entities / 5, random)), "pers", 5)
            }
            3..5 => (self.word(3, self.entities, random) + self.pick(3, random), "loc", chain),
            _ => (format!("{} {}", self.word(4, self.entities, random), self.pick(4, random)), "org", chain + 4),
        };
        Made { name, kind, class }
    }

    pub fn write(&self, mut output: impl Write) -> io::Result<()> {
        writeln!(output, "[")?;
        for number in 1..=self.entities {
            self.write_item(number, &mut output)?;
        }
        for class in 0..4 * CHAINS {
            let parent = if class % 4 < 3 { CLASSES + class + 1 } else { [486_972, 43_229][class as usize / 4 % 2] };
            let claim = claim("P279", &format!(r#"{{"numeric-id":{parent}}}"#));
            writeln!(output, r#"{{"type":"item","id":"Q{}","claims":{{{claim}}}}},"#, CLASSES + class)?;
        }
        writeln!(output, "]")?;
        output.flush()
    }

    fn write_item(&self, number: u64, output: &mut impl Write) -> io::Result<()> {
        let Made { name, kind, class } = self.entity(number);
        let random = &mut SmallRng::seed_from_u64(!number);
        let term = |language: &str, text: &str| format!(r#"{{"language":"{language}","value":"{text}"}}"#);
        let labels =
            ["en", "de", "fr", "es"].map(|language| format!(r#""{language}":{}"#, term(language, &name))).join(",");
        let description = term("en", &[(); 3].map(|()| self.pick(4, random)).join(" "));
        let alias = random.random_bool(0.3).then(|| term("de", &format!("{} {name}", self.word(1, 20_000, random))));
        let class = claim("P31", &format!(r#"{{"entity-type":"item","numeric-id":{class},"id":"Q{class}"}}"#));
        let fact = if kind == "loc" {
            let (latitude, longitude) = (random.random_range(35.0..65.0), random.random_range(-10.0..30.0));
            claim("P625", &format!(r#"{{"latitude":{latitude:.4},"longitude":{longitude:.4}}}"#))
        } else {
            let time = format!(r#"{{"time":"+{}-01-01T00:00:00Z","precision":9}}"#, random.random_range(1700..2000));
            claim(if kind == "pers" { "P569" } else { "P571" }, &time)
        };
        let (alias, unread, id) = (alias.unwrap_or_default(), claim("P214", &format!("\"{number}\"")), 7 * number);
        write!(output, r#"{{"type":"item","id":"Q{id}","labels":{{{labels}}},"descriptions":{{"en":{description}}},"#)?;
        write!(output, r#""aliases":{{"de":[{alias}]}},"claims":{{{class},{fact},{unread}}},"#)?;
        writeln!(output, r#""sitelinks":{{"dewiki":{{"site":"dewiki","title":"{name}","badges":[]}}}}}},"#)
    }
}

fn claim(property: &str, value: &str) -> String {
    let snak = format!(r#"{{"snaktype":"value","property":"{property}","datavalue":{{"value":{value}}}}}"#);
    format!(r#""{property}":[{{"mainsnak":{snak},"type":"statement","rank":"normal"}}]"#)
}
