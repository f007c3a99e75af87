//! The recognize stage: finds mentions and labels them on the six layers of the HIPE scheme.
//!
//! The model is that of Boros et al. (CLEF HIPE 2020): an encoder, stacked Transformer blocks, and a CRF for each layer.

mod calibration;
mod decode;
mod foreign;
mod layer;
pub mod train;

use anyhow::Result;
use dateline_document::{Document, Stage, StageError, StageName, StageResult};
use dateline_neural::{Awaited, Input, Manifest, Model, Probe, Runtime, Seat, Usage, WordEncoder, start_tagger};

use crate::{decode::Decoder, foreign::ForeignDecoder};

pub struct Recognize {
    /// The model's name and content hash.
    id: String,
    manifest: Manifest,
    encoder: WordEncoder,
    decoder: AnyDecoder,
    seat: Seat,
}

enum AnyDecoder {
    Own(Decoder),
    Foreign(ForeignDecoder),
}

impl Recognize {
    /// Also gives a seat for each probe, whose rows then come from the same pass of the encoder.
    pub fn start(model: &Model, hash: &str, probes: &[Probe], runtime: Runtime) -> Result<(Self, Vec<Seat>)> {
        let manifest = model.manifest.clone();
        let decoder = match manifest.is_foreign() {
            true => AnyDecoder::Foreign(ForeignDecoder::new(&manifest.labels)?),
            false => AnyDecoder::Own(Decoder::new(&manifest, model.crfs()?)?),
        };
        let (id, encoder) = (format!("{}@{hash}", manifest.name), model.word_encoder()?);
        let (seat, seats) = start_tagger(model, probes, runtime)?;
        Ok((Self { id, manifest, encoder, decoder, seat }, seats))
    }

    pub fn usage(&self) -> Usage {
        self.seat.usage()
    }
}

impl Stage for Recognize {
    fn name(&self) -> StageName {
        StageName::Recognize
    }

    /// Replaces every mention but those of the stages that add their own types.
    fn process(&self, documents: &mut [Document]) -> Vec<StageResult> {
        // Everything is queued before anything is awaited, so that short documents share batches.
        let submit = |document| {
            let input =
                Input::new(document, &self.encoder).map_err(|error| StageError::BadDocument(format!("{error:#}")))?;
            let scores = self.seat.submit(input.windows(&self.manifest));
            Ok((input, scores))
        };
        let submitted: Vec<_> = documents.iter().map(submit).collect();

        let finish = |(document, submitted): (&mut Document, Result<(Input, Awaited), StageError>)| {
            let (input, scores) = submitted?;
            let scores = scores.wait().map_err(|error| StageError::Broken(format!("{error:#}")))?;
            let kept = [StageName::Fewshot, StageName::Adapt].map(StageName::as_str);
            document.mentions.retain(|mention| kept.contains(&mention.stage.as_str()));
            document.mentions.extend(match &self.decoder {
                AnyDecoder::Own(decoder) => decoder.mentions(&input, &scores),
                AnyDecoder::Foreign(decoder) => decoder.mentions(&input, &scores),
            });
            document.anchor_mentions();
            (document.provenance.model, document.provenance.kb) = (Some(self.id.clone()), None);
            let languages = &self.manifest.languages;
            document.provenance.unsupported_language =
                !languages.is_empty() && document.language.as_ref().is_some_and(|it| !languages.contains(it));
            Ok(())
        };
        documents.iter_mut().zip(submitted).map(finish).collect()
    }
}
