//! Sentences with marks, one to a line: `Der Dampfer [Bremen](ship) lief aus`.

use std::collections::BTreeSet;

use dateline_document::{Document, Span};

use super::{Mistake, mention};

const HELP: &str = "a mark looks like [Bremen](ship); write \\[ and \\] for brackets that are not one";

/// Gives a document for each line but the empty ones and those that start with `# `.
pub(super) fn read(text: &str) -> Result<Vec<Document>, Mistake> {
    let lines = text.lines().flat_map(|line| line.split('\r')).zip(1..);
    let lines = lines.filter(|(line, _)| !line.trim().is_empty() && !line.trim_start().starts_with("# "));
    let mistake = |number, cause| Mistake { line: Some(number), cause, help: HELP };
    let parse = |(line, number)| Ok((parse(line).map_err(|cause| mistake(number, cause))?, line, number));
    let parsed = lines.map(parse).collect::<Result<Vec<_>, _>>()?;

    // A mark that was mistyped would otherwise teach the opposite of what it says.
    let mentions = parsed.iter().flat_map(|(document, ..)| &document.mentions);
    let types: BTreeSet<_> = mentions.map(|mention| mention.kind.to_lowercase()).collect();
    for (document, line, number) in &parsed {
        let text = document.text.to_lowercase();
        let mut strays = types.iter().flat_map(|kind| [format!("({kind})"), format!("[{kind}]"), format!("]{kind})")]);
        if text.contains(['[', ']'])
            && !line.contains('\\')
            && let Some(stray) = strays.find(|stray| text.contains(stray))
        {
            return Err(mistake(*number, format!("`{stray}` names a type, but is not part of a mark")));
        }
    }
    Ok(parsed.into_iter().map(|(document, ..)| document).collect())
}

fn parse(line: &str) -> Result<Document, String> {
    let mut chars = line.chars().peekable();
    // An opening bracket stays in `kept` until its partner shows that it began a mark.
    let (mut kept, mut open, mut marks) = (Vec::new(), Vec::new(), Vec::new());
    while let Some(c) = chars.next() {
        match c {
            '\\' => kept.push(Some(chars.next_if(|next| "[]()\\".contains(*next)).unwrap_or(c))),
            '[' => {
                open.push(kept.len());
                kept.push(Some(c));
            }
            ']' if chars.next_if_eq(&'(').is_some() => {
                let kind = String::from_iter(std::iter::from_fn(|| chars.next_if(|next| !"()[]".contains(*next))));
                if chars.next() != Some(')') {
                    let name = kind.split_whitespace().next().unwrap_or_default();
                    return Err(format!("the type in `]({name}` has no closing parenthesis"));
                }
                let start = open.pop().ok_or_else(|| format!("`]({kind})` closes a mark that no `[` opens"))?;
                kept[start] = None;
                let marked = String::from_iter(kept[start..].iter().flatten());
                if kind.trim().is_empty() {
                    return Err(format!("the mark `[{marked}]` has no type"));
                }
                if marked.trim().is_empty() {
                    return Err(format!("the mark of type `{kind}` holds no text"));
                }
                marks.push((start, kept.len(), kind));
            }
            ']' => {
                open.pop();
                kept.push(Some(c));
            }
            _ => kept.push(Some(c)),
        }
    }
    let mut offsets = vec![0];
    kept.iter().for_each(|c| offsets.push(offsets[offsets.len() - 1] + usize::from(c.is_some())));
    let mut document = Document::from_text("", String::from_iter(kept.into_iter().flatten()));
    let mention = |(start, end, kind): (usize, usize, String)| mention(Span::new(offsets[start], offsets[end]), &kind);
    document.mentions = marks.into_iter().map(mention).collect();
    document.anchor_mentions();
    Ok(document)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn marks(line: &str) -> (String, Vec<String>) {
        let document = parse(line).unwrap();
        (document.text, document.mentions.iter().map(|it| format!("{}/{}", it.surface, it.kind)).collect())
    }

    #[test]
    fn marks_nest_and_other_brackets_stay_text() {
        assert_eq!(
            marks(r"Die [Königin [Luise](pers)]( ship ) [sic] sank \[1\](a)"),
            ("Die Königin Luise [sic] sank [1](a)".into(), vec!["Königin Luise/ship".into(), "Luise/pers".into()])
        );
    }

    #[test]
    fn each_mistake_gets_its_line_and_cause() {
        let cases = [
            ("the [Elbe](ship sank", "the type in `](ship` has no closing parenthesis"),
            ("the Elbe](ship) sank", "`](ship)` closes a mark that no `[` opens"),
            ("the [Elbe]() sank", "the mark `[Elbe]` has no type"),
            ("the [ ](ship) sank", "the mark of type `ship` holds no text"),
            ("the [Elbe] (ship) sank", "`(ship)` names a type, but is not part of a mark"),
            ("the [Elbe(Ship) sank", "`(ship)` names a type, but is not part of a mark"),
            ("the (Elbe)[ship] sank", "`[ship]` names a type, but is not part of a mark"),
        ];
        for (line, cause) in cases {
            let mistake = read(&format!("# ships\r\nthe [Oder](ship) left\r\n\r\n{line}\r\n")).unwrap_err();

            assert_eq!((mistake.line, mistake.cause.as_str()), (Some(4), cause));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_line_gives_a_mistake_or_marks_inside_its_text(line in r"[\[\]()\\ a𝔄]{0,24}") {
            if let Ok(document) = parse(&line) {
                prop_assert_eq!(document.validate(), Ok(()));
                prop_assert!(document.mentions.iter().all(|mention| !mention.surface.trim().is_empty()));
            }
        }
    }
}
