//! One pass of an encoder for several readers: the model's own head, and the linear probes of packs.

use std::sync::Arc;

use anyhow::Result;

use crate::{
    Backend, Batch, Encoder, Head, Model, Stored,
    backend::{Activation, Named},
};

/// A linear map of the states that a word has after some of the encoder's blocks.
pub struct Probe {
    /// For a tuned encoder: how many of its first blocks are the shared one's, and the model that holds it.
    pub branch: Option<(usize, Model)>,
    /// Each matrix, with the number of blocks after which it reads.
    pub taps: Vec<(usize, Arc<Stored>)>,
    pub bias: Arc<Stored>,
}

struct LoadedProbe<B: Backend> {
    branch: Option<(usize, Encoder<B>)>,
    taps: Vec<(usize, B::Linear)>,
    width: usize,
}

pub(crate) struct Pass<B: Backend> {
    backend: B,
    /// `None` if every reader has a whole encoder of its own.
    encoder: Option<Encoder<B>>,
    /// The numbers of blocks after which a reader needs the shared encoder's states.
    depths: Vec<usize>,
    /// With the number of blocks under it.
    head: Option<(usize, Head<B>)>,
    probes: Vec<LoadedProbe<B>>,
}

impl<B: Backend> Pass<B> {
    pub fn load(mut backend: B, model: &Model, with_head: bool, probes: &[Probe]) -> Result<Self> {
        let blocks = model.manifest.shape.encoder.blocks;
        let mut depths = Vec::from_iter(with_head.then_some(blocks));
        let load = |probe: &Probe| {
            let shared = probe.branch.as_ref().map_or(blocks, |&(shared, _)| shared);
            let needed = probe.taps.iter().map(|&(depth, _)| depth.min(shared));
            depths.extend(needed.filter(|&depth| depth > 0));
            let no_bias = Arc::new(Stored::filled(1, probe.bias.columns, 0.0));
            let tap = |(place, (depth, matrix)): (usize, &(usize, Arc<Stored>))| {
                let bias = Named { name: "probe.bias", stored: if place == 0 { &probe.bias } else { &no_bias } };
                (*depth, backend.load_linear(Named { name: "probe.weight", stored: matrix }, bias))
            };
            let taps = probe.taps.iter().enumerate().map(tap).collect();
            let branch = probe.branch.as_ref().map(|(_, model)| Encoder::load(&mut backend, model)).transpose()?;
            Ok(LoadedProbe { branch: branch.map(|branch| (shared, branch)), taps, width: probe.bias.columns })
        };
        let probes = probes.iter().map(load).collect::<Result<_>>()?;
        let encoder = (!depths.is_empty()).then(|| Encoder::load(&mut backend, model)).transpose()?;
        let head = with_head.then(|| Head::load(&mut backend, model)).transpose()?.map(|head| (blocks, head));
        Ok(Self { backend, encoder, depths, head, probes })
    }

    /// For each word outside the context, the head's tag scores and then each probe's columns.
    pub fn rows(&self, batch: &Batch) -> Vec<f32> {
        let (backend, words) = (&self.backend, batch.core_words.len());
        let shared = self.encoder.as_ref().map(|it| it.states(backend, batch, None, &self.depths)).unwrap_or_default();
        let scores =
            self.head.iter().map(|(depth, head)| backend.to_floats(head.forward(backend, &shared[depth], batch)));
        let probe = |probe: &LoadedProbe<B>| {
            let depths: Vec<_> = probe.taps.iter().map(|&(depth, _)| depth).collect();
            let own = probe.branch.as_ref().map(|(depth, encoder)| {
                encoder.states(backend, batch, shared.get(depth).map(|rows| (*depth, rows)), &depths)
            });
            let encoder = probe.branch.as_ref().map(|(_, encoder)| encoder).or(self.encoder.as_ref());
            let encoder = encoder.expect("a probe has a branch, or the encoder was loaded for it");
            let mut sums = vec![0.0; words * probe.width];
            for (depth, layer) in &probe.taps {
                let states = own.as_ref().and_then(|own| own.get(depth)).unwrap_or_else(|| &shared[depth]);
                let output =
                    backend.linear(&encoder.core_words(backend, batch, *depth, states), layer, Activation::None);
                sums.iter_mut().zip(backend.to_floats(output)).for_each(|(sum, part)| *sum += part);
            }
            sums
        };
        let mut parts: Vec<_> = scores.chain(self.probes.iter().map(probe)).collect();
        if parts.len() == 1 {
            return parts.remove(0);
        }
        let mut rows = Vec::with_capacity(parts.iter().map(Vec::len).sum());
        for word in 0..words {
            parts
                .iter()
                .for_each(|part| rows.extend_from_slice(&part[word * (part.len() / words)..][..part.len() / words]));
        }
        rows
    }
}
