//! The models that a student imitates. Their scores are averaged, so several teach as one.

use anyhow::{Result, ensure};
use dateline_neural::{
    Backend, Batch, Crf, Model, TagSet, Tagger,
    backend::{Int8, Torch},
};
use tch::{Device, Kind, Tensor};

pub struct Teachers {
    teachers: Vec<Teacher>,
    /// For each layer, at the temperature.
    pub crfs: Vec<Crf>,
    temperature: f32,
}

enum Teacher {
    Cuda(Tagger<Torch>),
    /// On the CPU, int8 is twice as fast as bf16, and the teachers take most of the time.
    Cpu(Tagger<Int8>),
}

/// What the teachers make of each word of a batch.
pub struct Lesson {
    /// At the temperature.
    pub scores: Tensor,
    /// The first teacher's last hidden states.
    pub states: Tensor,
}

impl Teachers {
    /// `None` if there is no model.
    pub fn new(models: &[Model], temperature: f32, device: Device) -> Result<Option<Self>> {
        let Some(first) = models.first() else { return Ok(None) };
        for Model { manifest, .. } in models {
            let name = &manifest.name;
            ensure!(!manifest.is_foreign(), "the teacher {name} was not trained by dateline");
            ensure!(manifest.layers == first.manifest.layers, "the teacher {name} has other types than the first");
        }
        let crf = |layer: &TagSet| {
            let tags = layer.tag_count();
            let mut mean = vec![0.0; tags * tags];
            for model in models {
                let own = model.weights.sized(&layer.transitions_name(), tags, tags)?.floats();
                mean.iter_mut().zip(&*own).for_each(|(mean, own)| *mean += own / models.len() as f32);
            }
            Ok(Crf::new(tags, &mean).softened(temperature))
        };
        let teacher = |model| match device.is_cuda() {
            true => Tagger::load(Torch::for_inference(device, Kind::Half), model).map(Teacher::Cuda),
            false => Tagger::load(Int8, model).map(Teacher::Cpu),
        };
        Ok(Some(Self {
            teachers: models.iter().map(teacher).collect::<Result<_>>()?,
            crfs: first.manifest.layers.iter().map(crf).collect::<Result<_>>()?,
            temperature,
        }))
    }

    /// `batches` holds the same words as each teacher cuts them up.
    pub fn teach(&self, batches: &[Batch]) -> Lesson {
        let lessons = self.teachers.iter().zip(batches).map(|(teacher, batch)| {
            let [scores, states] = match teacher {
                Teacher::Cuda(tagger) => read(tagger, batch).map(|rows| rows.to_kind(Kind::Float)),
                Teacher::Cpu(tagger) => read(tagger, batch)
                    .map(|rows| Tensor::from_slice(&Int8.to_floats(rows)).view([batch.core_words.len() as i64, -1])),
            };
            Lesson { scores, states }
        });
        let sum = lessons.reduce(|sum, next| Lesson { scores: sum.scores + next.scores, ..sum });
        let sum = sum.expect("there is a teacher");
        Lesson { scores: sum.scores / (f64::from(self.temperature) * self.teachers.len() as f64), ..sum }
    }
}

/// The scores and the last hidden states of the words to label.
fn read<B: Backend>(Tagger { backend, encoder, head }: &Tagger<B>, batch: &Batch) -> [B::Rows; 2] {
    let states = encoder.forward(backend, batch);
    [head.forward(backend, &states, batch), backend.select(&states, &batch.core_words)]
}
