//! The paper's t-SNE plot of a pack's examples and prototypes, as SVG or as a page that holds it.

use quick_xml::escape::escape;
use tch::Tensor;

use crate::tsne;

const SIZE: f64 = 640.0;
const MARGIN: f64 = 60.0;
const LEGEND: f64 = 220.0;
/// With more points than this, their names would hide them, and show only under the pointer.
const MOST_LABELS: usize = 80;
/// Okabe and Ito's colours, which colour-blind readers tell apart. Later types differ in shape too.
const COLOURS: [&str; 7] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"];
const SHAPES: [&str; 3] = ["M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0", "M-.9-.9h1.8v1.8h-1.8z", "M0-1.2l1.1 2h-2.2z"];

pub struct Point {
    pub label: String,
    /// The place of its type, or `None` for a span that is none of the types.
    pub kind: Option<usize>,
    pub is_prototype: bool,
}

pub struct Picture {
    types: Vec<String>,
    points: Vec<(Point, [f64; 2])>,
}

impl Picture {
    /// `embeddings` has a row for each point.
    pub(crate) fn new(types: Vec<String>, points: Vec<Point>, embeddings: &Tensor) -> Self {
        let mut places = tsne::embed(embeddings);
        for axis in 0..2 {
            let values = || places.iter().map(|place| place[axis]);
            let (low, high) = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
            let scale = (SIZE - 2.0 * MARGIN) / (high - low).max(1e-9);
            places.iter_mut().for_each(|place| place[axis] = MARGIN + (place[axis] - low) * scale);
        }
        Self { types, points: points.into_iter().zip(places).collect() }
    }

    pub fn svg(&self) -> String {
        let (width, height) = (SIZE + LEGEND, SIZE.max(22.0 * (self.types.len() + 4) as f64));
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" role=\"img\" \
             font-family=\"sans-serif\" font-size=\"11\">\n<title>Examples and prototypes, placed by t-SNE</title>\n\
             <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n"
        );
        for (point, place) in &self.points {
            let labelled = point.is_prototype || (point.kind.is_some() && self.points.len() <= MOST_LABELS);
            svg += &self.draw(point, *place, labelled);
        }
        let entry = |kind: Option<usize>| Point { label: self.name(kind).to_owned(), kind, is_prototype: false };
        let prototype = Point { label: "prototype".to_owned(), kind: None, is_prototype: true };
        for (row, point) in (0..self.types.len()).map(Some).chain([None]).map(entry).chain([prototype]).enumerate() {
            svg += &self.draw(&point, [SIZE + 50.0, 30.0 + 22.0 * row as f64], true);
        }
        svg + "</svg>\n"
    }

    pub fn html(&self) -> String {
        format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>Examples and prototypes</title>\n\
             <body style=\"max-width:60em;margin:auto;font-family:sans-serif\">\n<h1>Examples and prototypes</h1>\n\
             <p>Spans that the pack finds alike lie close together. An example among those of another type may be \
             marked wrongly, and types that mix need more examples. Distances between groups mean little.</p>\n{}</html>\n",
            self.svg()
        )
    }

    fn name(&self, kind: Option<usize>) -> &str {
        kind.map_or("none of the types", |kind| &self.types[kind])
    }

    fn draw(&self, point: &Point, [x, y]: [f64; 2], labelled: bool) -> String {
        let colour = point.kind.map_or("#999999", |kind| COLOURS[kind % COLOURS.len()]);
        let shape = SHAPES[point.kind.unwrap_or(0) / COLOURS.len() % SHAPES.len()];
        let (size, fill, weight) = if point.is_prototype { (9, "none", "bold") } else { (4, colour, "normal") };
        let (label, kind) = (escape(&point.label), escape(self.name(point.kind)));
        let text = format!("<text x=\"{}\" y=\"4\" font-weight=\"{weight}\">{label}</text>", size + 4);
        format!(
            "<g transform=\"translate({x:.1} {y:.1})\"><title>{label} ({kind})</title><path d=\"{shape}\" \
             transform=\"scale({size})\" fill=\"{fill}\" stroke=\"{colour}\" stroke-width=\".25\"/>{}</g>\n",
            if labelled { &text } else { "" }
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_an_example_or_a_type_stays_text() {
        let point = |is_prototype| Point { label: "<script>".to_owned(), kind: Some(0), is_prototype };
        let embeddings = Tensor::from_slice(&[1.0f32, 0.0, 1.0, 0.0]).view([2, 2]);

        let page = Picture::new(vec!["a&b".to_owned()], vec![point(false), point(true)], &embeddings).html();

        assert_eq!(page.matches("<title>&lt;script&gt; (a&amp;b)</title>").count(), 2);
        assert!(!page.contains("<script") && !page.contains("NaN"), "{page}");
    }
}
