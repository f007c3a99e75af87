//! Fits a model to a new task: another window, other stacked blocks, other layers and types.

use anyhow::{Result, ensure};
use rand::{Rng, RngExt};

use crate::{
    BlockShape, Manifest, Model, Stored, Tag, TagSet, Weights, WindowSize,
    network::{POSITION_TABLE, SCORES, STACK_POSITION_TABLE},
};

/// Nearly every word is outside any span; starting from that saves the first hundred steps.
const OUTSIDE_SCORE: f32 = 4.0;

impl Model {
    /// Fails if the model knows fewer positions than the window has.
    pub fn resize_window(&mut self, window: WindowSize) -> Result<()> {
        window.check()?;
        for name in [POSITION_TABLE, STACK_POSITION_TABLE] {
            let Ok(table) = self.weights.get(name) else { continue };
            let (most, asked) = (table.rows, window.subwords);
            ensure!(asked <= most, "the model reads at most {most} subwords at a time, not {asked}");
            self.weights.insert(name, table.select_rows(&Vec::from_iter(0..asked)));
        }
        self.manifest.window = window;
        Ok(())
    }

    /// Gives the encoder this head. What the old head had learned of the same blocks, layers and types is kept.
    pub fn set_head(&mut self, stack: BlockShape, layers: Vec<TagSet>, rng: &mut impl Rng) -> Result<()> {
        let old = self.clone();
        (self.manifest.shape.stack, self.manifest.layers, self.manifest.labels) = (Some(stack), layers, Vec::new());
        self.weights.retain(|name| name.starts_with("encoder."));
        let head = untrained_head(&self.manifest, stack, || rng.random_range(-1.0..1.0));
        let is_alike = old.manifest.shape.stack.is_some_and(|old| BlockShape { blocks: stack.blocks, ..old } == stack);
        for (name, untrained) in head.iter() {
            let trained = old.weights.get(name).ok().filter(|_| is_alike && !name.starts_with(SCORES));
            self.weights.insert(name, trained.filter(|_| name.starts_with("stack.")).unwrap_or(untrained).clone());
        }
        if is_alike { self.inherit_tags(&old) } else { Ok(()) }
    }

    /// Copies the scores and transitions of the tags that `old` has too.
    fn inherit_tags(&mut self, old: &Model) -> Result<()> {
        let names = ["weight", "bias"].map(|part| format!("{SCORES}.{part}"));
        let width = self.weights.get(&names[0])?.columns;
        let [mut weight, mut bias] = [self.floats(&names[0])?, self.floats(&names[1])?];
        let [old_weight, old_bias] = [old.floats(&names[0])?, old.floats(&names[1])?];
        for (index, layer) in self.manifest.layers.iter().enumerate() {
            let Some(old_index) = old.manifest.layers.iter().position(|old| old.name == layer.name) else { continue };
            let old_layer = &old.manifest.layers[old_index];
            let shared = layer.types.iter().enumerate().filter_map(|(kind, name)| {
                let old = old_layer.types.iter().position(|old| old == name)?;
                Some([(Tag::begin(kind).0, Tag::begin(old).0), (Tag::inside(kind).0, Tag::inside(old).0)])
            });
            let tags: Vec<_> = shared.flatten().chain([(0, 0)]).collect();

            let (first, old_first) = (self.manifest.columns(index).start, old.manifest.columns(old_index).start);
            let (name, count) = (layer.transitions_name(), layer.tag_count());
            let (mut transitions, old_transitions) = (self.floats(&name)?, old.floats(&name)?);
            for &(tag, old_tag) in &tags {
                let (row, old_row) = (first + tag, old_first + old_tag);
                weight[row * width..][..width].copy_from_slice(&old_weight[old_row * width..][..width]);
                bias[row] = old_bias[old_row];
                for &(next, old_next) in &tags {
                    transitions[tag * count + next] = old_transitions[old_tag * old_layer.tag_count() + old_next];
                }
            }
            self.weights.insert(name, Stored::new(count, transitions));
        }
        self.weights.insert(&names[0], Stored::new(width, weight));
        self.weights.insert(&names[1], Stored::new(bias.len(), bias));
        Ok(())
    }

    fn floats(&self, name: &str) -> Result<Vec<f32>> {
        Ok(self.weights.get(name)?.floats().into_owned())
    }
}

/// The arrays of the stacked blocks, the tag scores and the CRFs. `noise` is uniform between -1 and 1.
///
/// Each block starts as the identity, so the encoder gets a useful gradient from the first step.
fn untrained_head(manifest: &Manifest, stack: BlockShape, mut noise: impl FnMut() -> f32) -> Weights {
    let BlockShape { blocks, width, heads, head_size, inner } = stack;
    let mut weights = Weights::default();
    let mut linear = |name: &str, inputs: usize, outputs: usize, size: f32| {
        let bound = size / (inputs as f32).sqrt();
        let values = (0..inputs * outputs).map(|_| bound * noise()).collect();
        weights.insert(format!("stack.{name}.weight"), Stored::new(inputs, values));
        weights.insert(format!("stack.{name}.bias"), Stored::filled(1, outputs, 0.0));
    };
    linear("input", manifest.shape.encoder.width, width, 1.0);
    linear("scores", width, manifest.tag_count(), 1.0);
    let mut norms = vec!["norm".to_owned()];
    for index in 0..blocks {
        linear(&format!("{index}.projections"), width, 3 * heads * head_size, 1.0);
        linear(&format!("{index}.merge"), heads * head_size, width, 0.0);
        linear(&format!("{index}.expand"), width, inner, 1.0);
        linear(&format!("{index}.contract"), inner, width, 0.0);
        norms.extend([format!("{index}.attention_norm"), format!("{index}.output_norm")]);
    }
    for name in norms {
        weights.insert(format!("stack.{name}.gain"), Stored::filled(1, width, 1.0));
        weights.insert(format!("stack.{name}.bias"), Stored::filled(1, width, 0.0));
    }
    weights.insert(STACK_POSITION_TABLE, Stored::filled(manifest.window.subwords, width, 0.0));

    let mut bias = vec![0.0; manifest.tag_count()];
    for (index, layer) in manifest.layers.iter().enumerate() {
        bias[manifest.columns(index).start] = OUTSIDE_SCORE;
        weights.insert(layer.transitions_name(), Stored::filled(layer.tag_count(), layer.tag_count(), 0.0));
    }
    weights.insert(format!("{SCORES}.bias"), Stored::new(bias.len(), bias));
    weights
}
